"""The model-written records from which the collections in ``format-1`` were made."""

import random

SUBJECTS = [
    "printer toner paper tray cartridge jam",
    "laptop battery charger screen keyboard hinge",
    "invoice refund payment receipt discount voucher",
    "password login account reset token session",
]
# What format 1 counted otherwise.
MISREAD = [
    "Hello,\n> ERROR disk quota exceeded",
    "The printer tray sticks.\n> cartridge spring snapped",
    "🎉 https://example.com/party",
    "> أَمْطَارٌ غَزِيرَةٌ",
    "أمطار غزيرة",
    "Hi,\n\nInvoice | Refund | Voucher shows a blank page",
]


def texts():
    draw = random.Random(1)
    return [" ".join(draw.sample(SUBJECTS[n % 4].split(), 4)) for n in range(40)] + MISREAD


RECORDS = {
    "tickets": [
        {
            "Issue key": f"OPS-{n}",
            "Issue id": 100 + n,
            "Description": text,
            "Created": f"2026-03-{1 + n % 28:02}",
            "Status": "Open",
            "Links": {"blocks": [n]},
        }
        for n, text in enumerate(texts())
    ],
    "reviews": [
        {"text": text, "votes": n % 3, "doi": f"10.1/{n}", "review_date": "2026-03-04"}
        for n, text in enumerate(texts())
    ]
    + [{"text": "Great", "votes": votes} for votes in (1, 1, 2)],
    "carried": [{"text": text, "vector": [0.1, n], "votes": 1} for n, text in enumerate(texts())],
    "embedded": [{"chunk_id": n, "text": text} for n, text in enumerate(texts())],
}


class Letters:
    def encode(self, texts):
        return [[text.count(letter) + 0.01 for letter in "aeioubpstcklw"] for text in texts]
