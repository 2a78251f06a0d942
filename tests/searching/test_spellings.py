import polars as pl
import pytest

from nucleate.problems import Refused
from nucleate.searching.keywords import matching

CASES = [
    ("エネルギー", ["エネルギーの価格", "ｴﾈﾙｷﾞｰ"], ["エネルギ"]),
    ("バス、価格", ["バスが", "ﾊﾞｽ", "の価格が"], ["パス", "ハス", "ﾊﾟｽ"]),
    ("AI", ["市はAIを", "ＡＩ技術", "AI를", "ユーザーAI", "ใช้AIใน"], ["RAIL", "ＲＡＩＬ"]),
    ("2024", ["2024年", "２０２４年", "٢٠٢٤"], ["12024年", "２０２４５"]),
    ("2020，2021", ["2021年", "2020"], ["2022"]),
    ("（房租；难民）－「上涨」", ["的房租", "难民人数"], ["房租上涨"]),
    ("पानी", ["में पानी।"], ["पानीपत", "पान", "जापानी"]),
    ("कम", ["कम है"], ["कमी", "काम"]),
    ("गाँव ज़मीन", ["गांव की जमीन"], ["गाव जमीन"]),
    ("난민", ["난민이 왔다", "시리아난민"], ["난미"]),
    ("물", ["물이 없다"], ["건물"]),
    ("รถ", ["นั่งรถไป"], ["สามารถูก", "เรถ"]),
    ("น้ำ", ["ไม่มีน้ำใช้"], ["นำ"]),
    ("Straße", ["STRASSE", "Straße", "STRAẞE"], ["Strase", "Straßen"]),
    ("schlossstrasse", ["Schloßstraße"], []),
    ("ırkçılık", ["IRKÇILIK", "irkcilik"], []),
    ("IRKÇILIK İstanbul", ["ırkçılık istanbul"], []),
    ("inmigracion", ["inmigración", "INMIGRACIO\u0301N"], []),
    ("má", ["má", "ma"], ["mà"]),
    ("Müller", ["Mueller", "Muller"], []),
    ("οδός", ["ΟΔΟΣ"], []),
    ("мой, ёлка", ["МОЙ", "елка"], ["мои"]),
    ("أعلنت، مدينة", ["اعلنت", "أَعْلَنَتْ", "مديـــنه"], ["اعلن"]),
    ('שָׁלוֹם, צה"ל', ["שלום", "שָׁלוֹם", "צה״ל", 'צה"ל'], ["שלומי", "צה ל"]),
    ("office", ["oﬃce", "oﬀice", "ofﬁce"], ["oﬁce"]),
    ("conﬂict", ["conflict", "con\xadflict", "con-\nflict"], ["con-flict"]),
    ("linge, flücht", ["linge"], ["Flücht\xadlinge"]),
    ("covid-19", ["COVID‑19", "covid–19", "covid\xad19"], ["covid-190"]),
    ("immigra!", ["immigrants", "Immigra"], ["antiimmigrant"]),
    ('"immigra! law"', ["immigration law"], ["immigration and law"]),
    ("wom?n", ["Women", "woman"], ["womn", "wom n", "womens"]),
    ('"who cares?"', ["Who cares?"], ["Who"]),
    ("?", ["Why?"], ["a"]),
]


@pytest.mark.parametrize(("query", "hits", "others"), CASES)
def test_a_term_finds_its_usual_spellings_and_nothing_else(query, hits, others):
    texts = pl.Series([*hits, *others])
    assert texts.filter(matching(texts, query)).to_list() == hits


def test_the_largest_searches_are_answered():
    texts = pl.Series(["ß" * 100, "a1b2c3d4e5f29"])
    assert matching(texts, "s" * 200).tolist() == [True, False]
    assert matching(texts, ",".join(f"a?b?c?d?e?f{k}" for k in range(30))).tolist() == [False, True]


def test_a_proximity_operator_is_refused_by_name():
    with pytest.raises(Refused, match="no operator w/s"):
        matching(pl.Series(["a"]), "rent w/s rise")
