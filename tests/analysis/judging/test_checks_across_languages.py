"""Roles, amounts, addresses and attached words, in several languages. The examples are model-written."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.analysis.judging.rules.numbers import same_numbers
from parapivot.analysis.judging.rules.pair import check_wording
from parapivot.basics.records import Utterance
from parapivot.files.formats.spans.markup import parse_markup
from parapivot.text.protection import ADDRESS, protect, restore
from parapivot.text.wording import cuts_a_word


def utterance(marked):
    """Read Rasa's markup, in which [value](type/role) is short here for a type with a role."""
    text, entities = parse_markup(re.sub(r"\]\((\w+)/(\w+)\)", r']{"entity": "\1", "role": "\2"}', marked))
    return Utterance(text, entities=entities)


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("replace the [rice](side/old) with [fries](side/new)", "swap my rice for fries", "swap my fries for rice"),
        ("replace [rice](old_side) with [fries](new_side)", "fries instead of rice", "rice instead of fries"),
        ("swap [rice](side/old) for [fries](side/new)", "trade rice for fries", "substitute rice for fries"),
        ("[Ann](who/payer) will pay [Bo](who/payee) now", "today Ann will pay Bo", "Ann will be paid by Bo now"),
        ("replace [rice](drop) with [fries](add)", "swap rice for fries", "swap fries for rice"),
        ("[Ann](name) owes [Bo](name)", "Bo is owed by Ann", "Bo owes Ann"),
        ("basi kutoka [Moshi](city/from)", "gari kutoka Moshi", "basi kwenda Moshi"),
        ("[2](adults) adults, [3](kids) kids", "for 2 adults and 3 kids", "for 2 kids and 3 adults"),
        ("从[南京](city/from)到[西安](city/to)的机票", "南京飞往西安的机票", "从西安到南京的机票"),
        ("从[南京](a)到[西安](b)的机票", "到西安的机票，从南京走", "到南京的机票，从西安走"),
        ("[京都](city/from)から[奈良](city/to)まで", "奈良へ京都から行く", "京都へ奈良から行く"),
        ("[대구](city/from)에서 [광주](city/to)까지", "광주로 대구에서 가요", "광주에서 대구로 가요"),
        ("von [Ulm](city/from) nach [Kiel](city/to)", "nach Kiel ab Ulm", "ab Kiel bis Ulm"),
        ("de [Vigo](origin) a [León](destination)", "hacia León desde Vigo", "a Vigo desde León"),
        ("[Van](city/from)'dan [Muş](city/to)'a bilet", "Muş'a Van'dan bilet", "Muş'tan Van'a bilet"),
        ("טיסה מ[חיפה](city/from) ל[אילת](city/to)", "לטוס אל אילת מחיפה", "לטוס מאילת לחיפה"),
        ("رحلة من [دبي](city/from) ل[تونس](city/to)", "سفر إلى تونس من دبي", "سفر من تونس لدبي"),
        # No word of Swahili is listed, so only the words that stay can confirm the roles.
        ("kutoka [Moshi](city/from) hadi [Tanga](city/to)", "hadi Tanga kutoka Moshi", "kwenda Moshi toka Tanga"),
        (
            'a [big]{"entity": "size", "group": "1"} [tea]{"entity": "drink", "group": "1"} and a '
            '[small]{"entity": "size", "group": "2"} [cola]{"entity": "drink", "group": "2"}',
            "one small cola and one big tea",
            "one big cola and one small tea",
        ),
    ],
)
def test_a_role_is_confirmed_or_the_paraphrase_is_left_out(source, right, wrong):
    assert find_entities(utterance(source), right)
    assert find_entities(utterance(source), wrong) is None
    assert find_entities(utterance(source), wrong, trusted=True)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("book [4](n/rooms) rooms and [4](n/nights) nights", "reserve [4](n/nights) nights and [4](n/rooms) rooms"),
        ("from [York](city/from) to [York](city/to)", "going to [York](city/to), leaving [York](city/from)"),
        ("[4](guests) guests for 4 days", "4 days with [4](guests) guests"),
        ("要[2](n/big)个大杯和[2](n/small)个小杯", "来[2](n/small)个小杯和[2](n/big)个大杯"),
    ],
)
def test_the_roles_of_a_repeated_value_follow_their_words(source, expected):
    assert find_entities(utterance(source), utterance(expected).text) == utterance(expected).entities


def test_a_repeated_value_whose_words_all_changed_is_left_out():
    source = utterance("I want [4](n/rooms) rooms and [4](n/nights) nights")
    assert find_entities(source, "I want 4 evenings and 4 suites") is None


@pytest.mark.parametrize(
    ("language", "source", "same", "other"),
    [
        ("zh", "充值八百元", "充800块", "充值八千元"),
        ("zh", "额度20万", "额度是二十万", "额度20亿"),
        ("zh", "付一万五", "付1.5万", "付一万零五"),
        ("zh", "付三点五万", "付35,000", "付三点六万"),
        ("zh", "付1万2千元", "付12000元", "付12000美元"),
        ("zh", "查一下两个订单", "一起看看2个订单", "查一下三个订单"),
        ("zh", "千万别订一张票", "不要订1张票", "不要订两张票"),
        ("zh", "十分感谢，等十分钟", "多谢，等10分钟", "多谢，等半小时"),
        ("zh", "周一七点半", "星期一7:30", "周日七点半"),
        ("zh", "涨百分之五", "涨5%", "涨百分之十"),
        ("zh-Hant", "二〇二五年借兩億", "2025年借2億", "2025年借兩萬"),
        ("ja", "一緒に三百五円払う", "305円払う", "350円払う"),
        ("ja", "千円を送る", "1,000円送金", "一万円を送る"),
        ("ko", "오만 원 보내줘", "50,000원 보내줘", "오천 원 보내줘"),
        ("ko", "30만 대출", "300000 대출", "30억 대출"),
        ("ko", "이 표 세 장 주세요", "표 3장만 주세요", "표 네 장 주세요"),
        ("ar", "ادفع 1,250.5", "سدد ١٬٢٥٠٫٥", "سدد ١٬٢٥٠٫٦"),
        ("fa", "12 بلیط", "۱۲ بلیت", "۲۱ بلیت"),
        ("hi", "40 टिकट", "४० टिकट", "४१ टिकट"),
    ],
)
def test_an_amount_is_the_same_however_it_is_written(language, source, same, other):
    assert same_numbers(source, same, language)
    assert not same_numbers(source, other, language)


@given(st.text("15.,: 零一两十百万亿点半分之오십만원열한개", max_size=14), st.sampled_from(["zh", "ja", "ko"]))
def test_any_jumble_of_numerals_can_be_read(text, language):
    assert same_numbers(text, text, language)


@pytest.mark.parametrize(
    "marked",
    [
        "寄给|li@example.org|好吗",
        "打开|https://example.org/a?b=1|，然后付款",
        "打开|https://example.org/wiki/西安|。",
        "请看|example.org/help|里的说明",
        "|kim@example.org|으로 보내줘",
        "ส่งไปที่|som@example.org|หน่อย",
        "これを|@taro|に送って",
        "שלח ל-|dan@example.org| עכשיו",
        "schreib |jörg@müller.de|.",
    ],
)
def test_an_address_ends_where_the_text_around_it_begins(marked):
    before, address, after = marked.split("|")
    assert ADDRESS.findall(before + address + after) == [address]
    assert protect(Utterance(before + address + after)).text == f"{before}XYZ{after}"


@pytest.mark.parametrize(
    ("source", "sent", "returned", "restored"),
    [
        ("قهوة بال[حليب](extra)", "قهوة بالـXYZ", "أريد قهوة بـ XYZ", "أريد قهوة بحليب"),
        ("רכבת ל[חיפה](city)", "רכבת ל-XYZ", "נסיעה ל-XYZ", "נסיעה לחיפה"),
        ("[부산](city)에 가요", "XYZ에 가요", "XYZ로 갑니다", "부산으로 갑니다"),
        ("[서울](city)에 가요", "XYZ에 가요", "XYZ를 방문해요", "서울을 방문해요"),
    ],
)
def test_an_entity_with_an_attached_word_makes_the_round_trip(source, sent, returned, restored):
    source = utterance(source)
    (entity,) = source.entities
    assert not cuts_a_word(source.text, entity.start, entity.end)
    protected = protect(source)
    assert protected.text == sent
    assert restore(returned, protected.stand_ins) == restored
    (found,) = find_entities(source, restored)
    assert restored[found.start : found.end] == source.text[entity.start : entity.end]


def test_other_letters_before_an_entity_still_cut_a_word():
    assert cuts_a_word("مكتبة", 1, 5)
    assert find_entities(utterance("תן [לב](thing)"), "תן כלב") is None


@pytest.mark.parametrize(
    ("source", "paraphrase", "reason"),
    [
        ("I need a new card", "I needed a new card", "changed_tense"),
        ("hi, we paid the bill", "we pay the bill", "changed_tense"),
        ("I ordered a lamp", "I have ordered a lamp", None),
        ("I wonder if it is open", "I wondered if it is open", None),
        ("Has the refund been sent?", "Does the refund have been sent?", "broken_grammar"),
        ("Was my card blocked?", "Did my card was blocked?", "broken_grammar"),
        ("Must my card be signed?", "Does my card have to be signed?", None),
        ("tell me if I-80 is open", "is I-80 open", None),
        ("what was wrong according to the bank", "what did the bank say was wrong", None),
        ("replace {old_item} with {new_item}", "swap {new_item} for {old_item}", "changed_placeholder"),
    ],
)
def test_tense_auxiliaries_and_placeholders_get_the_right_verdict(source, paraphrase, reason):
    assert check_wording(utterance(source), paraphrase, "en", "de") == reason
