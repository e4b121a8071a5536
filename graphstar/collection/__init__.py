"""The public object, which joins the pipeline and the store."""
