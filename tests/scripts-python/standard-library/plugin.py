"""Imports inside its functions, as libraries do."""

import random

from sideroom import remote

DRAWN_AT_START = random.random()


@remote("library/dates")
def dates() -> list[str]:
    from datetime import UTC, datetime
    from zoneinfo import ZoneInfo, available_timezones

    moment = datetime.strptime("4 July 2025 12:00", "%d %B %Y %H:%M").replace(tzinfo=UTC)
    zones = sorted(name for name in available_timezones() if name.endswith(("/Paris", "/Kolkata")))
    return [moment.astimezone(ZoneInfo(zone)).strftime("%H:%M %Z") for zone in zones]


@remote("library/codecs")
def codecs() -> list[str]:
    samples = {"cp1252": "€", "shift_jis": "あ", "utf-16-le": "a", "idna": "bücher"}
    return [text.encode(codec).hex() for codec, text in samples.items()]


@remote("library/numbers")
def numbers() -> list[str]:
    import decimal
    import fractions
    import statistics

    tenth = decimal.Decimal("0.1")
    return [str(tenth * 3), str(fractions.Fraction(6, 8)), str(statistics.median([1, 9, 4]))]


@remote("library/formats")
def formats() -> list[object]:
    import email
    import gzip
    import sqlite3
    from xml.etree import ElementTree

    return [
        email.message_from_string("Subject: Tea\n\nMilk")["subject"],
        gzip.decompress(gzip.compress(b"packed")).decode(),
        sqlite3.connect(":memory:").execute("select 6 * 7").fetchone()[0],
        ElementTree.fromstring("<a><b>deep</b></a>").findtext("b"),
    ]


@remote("library/logging")
def logs() -> None:
    import logging

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.warning("Mind the gap.")


@remote("library/random")
def is_new_draw(earlier: str = "") -> dict[str, object]:
    return {"draw": f"drew {DRAWN_AT_START}", "differs": f"drew {DRAWN_AT_START}" != earlier}


@remote("library/screen")
def screen() -> str:
    import tkinter

    return tkinter.__name__
