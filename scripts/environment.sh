# Sourced by the other scripts: `activate [EXTRA]` installs the checkout into its .venv, with that
# extra, and puts the .venv first on PATH. It needs only the Python of .python-version.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
release=$(<"$checkout/.python-version")

activate() {
    local extra=${1:-} venv=$checkout/.venv
    # A copy of the pyproject.toml that was installed, so that a re-run installs nothing.
    local stamp=$venv/installed${extra:+-$extra}.toml
    # Without bytecode, every process would compile the libraries it imports anew.
    unset PYTHONDONTWRITEBYTECODE
    # A .venv stops working once its Python has gone or is outdated, or the checkout has moved.
    if [[ ! -x $venv/bin/python$release ]] || [[ -f $venv/location && $(<"$venv/location") != "$checkout" ]]; then
        create "$venv"
    fi
    if [[ ! -f $venv/location ]]; then
        [[ -x $venv/bin/pip ]] || "$venv/bin/python" -m ensurepip >/dev/null
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check 'uv>=0.11'
        echo "$checkout" >"$venv/location"
    fi
    if ! cmp -s "$checkout/pyproject.toml" "$stamp"; then
        echo "Installing graphstar${extra:+[$extra]} into $venv" >&2
        # uv does not read pip's configuration, where a company's own index would be named.
        local index
        index=${PIP_INDEX_URL:-$("$venv/bin/python" -m pip config get global.index-url 2>/dev/null || true)}
        (cd "$checkout" && "$venv/bin/uv" pip install --quiet --system-certs --python "$venv" \
            ${index:+--default-index "$index"} --editable ".${extra:+[$extra]}")
        cp "$checkout/pyproject.toml" "$stamp"
    fi
    export VIRTUAL_ENV=$venv PATH=$venv/bin:$PATH
}

create() {
    local python
    for python in ${PYTHON:+"$PYTHON"} $(type -ap "python$release") python3; do
        if [[ $("$python" --version 2>/dev/null) == "Python $release."* ]]; then
            echo "Creating $1" >&2
            "$python" -m venv --clear "$1"
            return
        fi
    done
    echo "graphstar needs Python $release. Install it, or set PYTHON to its path." >&2
    exit 1
}

# Debian's build, for machines that cannot download Playwright's own. Needs root.
install_chromium() {
    echo "Installing chromium with apt-get" >&2
    apt-get update -qq &&
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium
} >/dev/null
