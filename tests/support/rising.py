"""A quiet week of invented news, and then a busy day."""

from msgspec.structs import replace

from .newsroom import marked


def stock_trends(store):
    usual = ["[تهران|LOC] [دیروز|DAT]"] * 5 + ["خبر"] * 5
    days = dict.fromkeys(range(1, 8), usual)
    days[8] = usual * 3 + ["[خرم‌آباد|LOC]"] * 8 + ["[نادر کیانی|PER]"] * 2
    articles = [
        marked(f"{day}-{n}", f"2024-09-{day:02}", body=body)
        for day, bodies in days.items()
        for n, body in enumerate(bodies)
    ]
    copy = replace(marked("copy", "2024-09-08", body="[بهرام نوری|PER]"), story="one")
    articles += [replace(copy, source=f"{n}.example") for n in range(10)]
    store.write([*articles, marked("long ago", "2023-01-01", body="[خرم آباد|LOC]")])
    store.refresh()
