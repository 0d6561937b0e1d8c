"""One plain code per language, whatever a user or a vendor calls it."""

from functools import cache

from parapivot.basics.errors import InputError
from parapivot.basics.records import ONE_HOP, UNCRAWLED

# Variants that engines translate differently, and so are pivots of their own.
_DISTINCT_VARIANTS = {"zh-Hant": "zh-Hant", "zh-TW": "zh-Hant", "zh-HK": "zh-Hant", "pt-PT": "pt-PT"}
_SAME_LANGUAGE = {"no": "nb", "cmn": "zh"}


def without_variant(code: str) -> str:
    """`zh-Hant` has the grammar and the words of `zh`."""
    return code.partition("-")[0]


@cache
def plain_code(tag: str) -> str | None:
    """`iw`, `heb` and `heb_Hebr` are all `he`. None for what is not a language tag."""
    import langcodes

    if not langcodes.tag_is_valid(tag):
        return None
    language = langcodes.Language.get(tag).prefer_macrolanguage()
    if language.language is None:
        return None
    code = _SAME_LANGUAGE.get(language.language, language.language)
    return _DISTINCT_VARIANTS.get(f"{code}-{language.script or language.territory}", code)


@cache
def parse_language(name_or_tag: str) -> str:
    import langcodes

    given = name_or_tag.strip()
    code = plain_code(given)
    if code is None and len(given) > 3:
        try:
            found = langcodes.find(given)
        except LookupError:
            pass
        else:
            # The library also matches on a name's first words, which would let "Germanic soup" pass.
            if given.casefold() in {name.casefold() for name in _names_of(str(found))}:
                code = plain_code(str(found))
    if code is None:
        raise InputError(f'"{given}" is not a language. Use a code such as de, or a name such as German.')
    return code


def _names_of(tag: str) -> list[str]:
    import langcodes

    language = langcodes.Language.get(tag)
    return [language.display_name(), language.language_name(), language.autonym()]


@cache
def english_name(code: str) -> str:
    import langcodes

    return langcodes.Language.get(code).display_name()


def parse_pivot(name_or_tag: str) -> str:
    name = name_or_tag.strip().casefold()
    return name if name in (*ONE_HOP, *UNCRAWLED) else parse_language(name_or_tag)
