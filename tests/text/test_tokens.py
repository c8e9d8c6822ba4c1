import pytest
from hypothesis import given
from hypothesis import strategies as st

from namyab.text import tokenize
from namyab.text.folding import ZWNJ, fold, squeeze
from namyab.text.tokens import EMOJI, LINK, MAX_SENTENCE_TOKENS, Tokeniser

RLM = "\N{RIGHT-TO-LEFT MARK}"
NASTY = st.text(
    st.one_of(
        st.sampled_from(list(f"ابتهيکكیآ ها.،؟!«»\n\r\tـَ۱٢3٫/:@_#a😍﷼ﻻ\0{ZWNJ}{RLM}")),
        st.characters(),
    ),
    max_size=60,
)


def words(text):
    return [[token.text for token in sentence] for sentence in tokenize(text)]


def forms(text, compounds=()):
    return Tokeniser(compounds)([text]).sentences()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("باران بارید.هوا سرد شد", [["باران", "بارید", "."], ["هوا", "سرد", "شد"]]),
        ("رشد 4.2 و ۱۲٬۵۰۰ و ۲/۵", [["رشد", "4.2", "و", "۱۲٬۵۰۰", "و", "۲/۵"]]),
        ("رشد 4 . 2 و 8, 7 و 12 , 500", [["رشد", "4 . 2", "و", "8", ",", "7", "و", "12 , 500"]]),
        ("ساعت ۹:۳۰ و ۱۰بهمن", [["ساعت", "۹:۳۰", "و", "۱۰", "بهمن"]]),
        ("سال ۱۴۴۵ ه.ق. بود", [["سال", "۱۴۴۵", "ه", ".", "ق", ".", "بود"]]),
        ("بی.بی.سی گفت", [["بی", ".", "بی", ".", "سی", "گفت"]]),
        ("گفت «آمدم.» رفت", [["گفت", "«", "آمدم", ".", "»"], ["رفت"]]),
        ("شیراز🌹🌹زیباست", [["شیراز", "🌹🌹"], ["زیباست"]]),
        ("در https://example.org/a?b=1. بود", [["در", "https://example.org/a?b=1", "."], ["بود"]]),
        ("#خلیج_فارس", [["#", "خلیج", "فارس"]]),
        ("عنوان خبر\nمتن خبر", [["عنوان", "خبر"], ["متن", "خبر"]]),
        ("رشت ـ قزوین", [["رشت", "ـ", "قزوین"]]),
        ("علیٌ آمد", [["علیٌ", "آمد"]]),
        ("", []),
        (f" \n{ZWNJ}{RLM}", []),
    ],
)
def test_tokens_and_sentences(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize("gap", [" ", ZWNJ, "\N{NO-BREAK SPACE}", "", f"{ZWNJ} ", RLM])
def test_any_gap_inside_a_word_gives_one_form(gap):
    text = f"کتاب{gap}ها به خرم{gap}آباد می{gap}رود"
    compounds = [("خرم", "اباد"), ("می", "رود")]
    assert forms(text, compounds) == [["کتابها", "به", "خرماباد", "میرود"]]


@pytest.mark.parametrize(
    "text", ["كيش ١٢ ريال", "کیش 12 ﷼", "کِیش ۱۲ ریـــال", f"ﮐﯿﺶ {RLM}۱{RLM}۲ ﺭﯾﺎﻝ"]
)
def test_any_spelling_gives_one_form(text):
    assert forms(text) == [["کیش", "12", "ریال"]]


def test_links_and_pictures_have_one_form_each():
    assert forms("@channel a@example.org t.me/x 🔹") == [[LINK, LINK, LINK, EMOJI]]


def test_lines_wrapped_to_a_width_are_one_sentence():
    line = " ".join(["واژه"] * 15)
    assert len(tokenize(f"{line}\n{line}\n{line}\nپایان\n\nبند دوم")) == 2


def test_a_long_sentence_is_cut_after_a_pause():
    sentences = words("واژه " * 100 + "، " + "واژه " * 400)
    assert sentences[0][-1] == "،"
    assert max(map(len, sentences)) <= MAX_SENTENCE_TOKENS
    assert sum(map(len, sentences)) == 501


@given(NASTY)
def test_tokens_are_in_order_and_lose_no_letter(text):
    tokens = [token for sentence in tokenize(text) for token in sentence]
    covered = set()
    for token in tokens:
        assert text[token.start : token.end] == token.text != ""
        covered.update(range(token.start, token.end))
    assert [token.start for token in tokens] == sorted(token.start for token in tokens)
    assert all(at in covered for at, letter in enumerate(text) if squeeze(letter).isalnum())


@given(st.lists(NASTY, max_size=4))
def test_a_text_is_cut_the_same_in_any_batch(texts):
    def rows(tokens, number):
        columns = (tokens.starts, tokens.ends, tokens.sentence_starts(), tokens.texts)
        return [row[:4] for row in zip(tokens.forms(), *columns, strict=True) if row[4] == number]

    together = Tokeniser()(texts)
    for number, text in enumerate(texts):
        assert rows(together, number) == rows(Tokeniser()([text]), 0)


@given(NASTY)
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)
