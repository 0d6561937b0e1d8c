"""The small words by which a language shows what may stand beside them."""

from dataclasses import dataclass
from typing import Literal

from parapivot.text.languages import without_variant

Words = frozenset[str]


def _set(text: str) -> Words:
    return frozenset(text.split())


@dataclass(frozen=True)
class Grammar:
    # What changes a word's form: only its number; its article, gender and case; nothing; or what is not known here.
    agreement: Literal["number", "articles", "none", "unknown"]
    prepositions: Words = frozenset()
    # These include prepositions that have merged with an article, or that depend on their noun's gender.
    determiners: Words = frozenset()
    # Other words that are no part of a noun phrase.
    particles: Words = frozenset()
    conjunctions: Words = frozenset()
    # These begin a time or a place that needs no preposition.
    adverbs: Words = frozenset()
    past: Words = frozenset()
    ones: Words = frozenset()
    # From two upwards, in order.
    numbers: tuple[str, ...] = ()
    clock: Words = frozenset()
    durations: Words = frozenset()
    weekdays: Words = frozenset()
    months: Words = frozenset()
    # These take another form before a vowel.
    eliding: Words = frozenset()
    # These point back to a person, whose gender they show.
    pronouns: Words = frozenset()
    capitalises_nouns: bool = False

    def is_small_word(self, word: str) -> bool:
        kinds = self.prepositions, self.determiners, self.particles, self.conjunctions, self.adverbs
        return any(word in kind for kind in kinds)


def _declined(stems: str, endings: str = "- e em en er es") -> Words:
    return frozenset(stem + ending.strip("-") for stem in stems.split() for ending in endings.split())


_ENGLISH = Grammar(
    "number",
    prepositions=_set(
        "about after around at before between by during for from in inside into near of on onto over since through "
        "till to toward towards under until via with within without"
    ),
    determiners=_set(
        "a all an another any each every her his its my no our some that the their these this those what which your"
    ),
    particles=_set("am are be can did do does has have i is it me please so was we were when where who will would you"),
    conjunctions=_set("and but or"),
    adverbs=_set("daily here later nearby now outside there today tomorrow tonight tonite weekly yesterday"),
    past=_set("ago last past previous yesterday"),
    ones=_set("one"),
    numbers=("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    clock=_set("am pm a.m p.m o'clock noon midnight"),
    durations=_declined("second sec minute min hour hr day night week month year", "- s"),
    weekdays=_set("monday tuesday wednesday thursday friday saturday sunday"),
    months=_set("january february march april may june july august september october november december"),
    pronouns=_set("he her hers him his she"),
)
_GERMAN = Grammar(
    "articles",
    prepositions=_set("ab an auf aus bei bis durch für gegen in mit nach namens ohne seit um von vor zu über"),
    determiners=_set("am ans beim das dem den der des die im ins vom zum zur")
    | _declined("all dein dies ein einig ihr jed kein mein sein unser welch"),
    particles=_set("bitte ein es hinzu ich ist mich mir sind wird"),
    conjunctions=_set("aber oder und"),
    adverbs=_set("draußen gestern heute hier jetzt morgen später täglich übermorgen"),
    past=_set("gestern vor vorgestern") | _declined("letzt vergangen vorig"),
    ones=_declined("ein", "- e em en er s"),
    numbers=("zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun", "zehn", "elf", "zwölf"),
    clock=_set("uhr"),
    durations=_declined("sekunde minute stunde woche", "- n") | _declined("tag monat jahr", "- e en"),
    weekdays=_set("montag dienstag mittwoch donnerstag freitag samstag sonntag"),
    months=_set("januar februar märz april mai juni juli august september oktober november dezember"),
    pronouns=_set("er ihm ihn ihr"),
    capitalises_nouns=True,
)
_FRENCH = Grammar(
    "articles",
    prepositions=_set("après avant avec chez d dans de depuis entre par pour sans sur vers à"),
    determiners=_set("au aux ce ces cet cette des du en l la le les ma mes mon notre quel quelle sa son un une votre"),
    particles=_set("est il je moi plaît qui"),
    conjunctions=_set("et mais ou"),
    adverbs=_set("aujourd'hui demain hier ici maintenant"),
    past=_set("dernier dernière hier"),
    ones=_set("0 un une"),
    numbers=("deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf", "dix"),
    clock=_set("h heure heures midi"),
    eliding=_set("ce de je jusque la le ma me mon ne que sa son ta ton"),
    pronouns=_set("elle lui"),
)
_SPANISH = Grammar(
    "articles",
    prepositions=_set("a con de desde en entre hacia hasta para por sin sobre"),
    determiners=_set("al del el esa ese esta estas este estos la las los mi mis su sus todas todos un una unas unos"),
    particles=_set("es está me que"),
    conjunctions=_set("e o pero u y"),
    adverbs=_set("ahora aquí ayer hoy mañana"),
    past=_set("ayer hace pasada pasado"),
    ones=_set("un una uno"),
    numbers=("dos", "tres", "cuatro", "cinco", "seis", "siete", "ocho", "nueve", "diez"),
    eliding=_set("e o u y"),
    pronouns=_set("ella él"),
)
_ITALIAN = Grammar(
    "articles",
    prepositions=_set("a ad con d da di fra per su tra verso"),
    determiners=_set("gli i il in l la le lo mia mie miei mio questa questo un una uno")
    | _declined("a da de ne su", "gli i l ll lla lle llo"),
    particles=_set("che mi è"),
    conjunctions=_set("e ed ma o"),
    adverbs=_set("adesso domani ieri oggi qui stasera"),
    past=_set("fa ieri scorsa scorso"),
    ones=_set("un una uno"),
    numbers=("due", "tre", "quattro", "cinque", "sei", "sette", "otto", "nove", "dieci"),
    eliding=_set("a ad e ed la lo una"),
    pronouns=_set("lei lui"),
)
_PORTUGUESE = Grammar(
    "articles",
    prepositions=_set("até com de desde em entre para por sem sobre"),
    determiners=_declined("a ao da do esta este meu minha na no o pela pelo uma à", "- s") | _set("um uns"),
    particles=_set("está me que é"),
    conjunctions=_set("e mas ou"),
    adverbs=_set("agora amanhã aqui hoje ontem"),
    past=_set("ontem passada passado"),
    ones=_set("um uma"),
    pronouns=_set("dela dele ela ele"),
)
_DUTCH = Grammar(
    "articles",
    prepositions=_set("aan bij in met na naar om op over tot uit van vanaf voor zonder"),
    determiners=_set("alle dat de deze die dit een elk elke geen het mijn ons onze welk welke"),
    particles=_set("alsjeblieft graag ik is me toe"),
    conjunctions=_set("en maar of"),
    adverbs=_set("gisteren hier morgen nu vanavond vandaag"),
    past=_set("geleden gisteren vorig vorige"),
    ones=_set("één"),
    numbers=("twee", "drie", "vier", "vijf", "zes", "zeven", "acht", "negen", "tien"),
    clock=_set("uur"),
    pronouns=_set("haar hem hij zij"),
)
_GRAMMARS = {
    **{"en": _ENGLISH, "de": _GERMAN, "fr": _FRENCH, "es": _SPANISH, "it": _ITALIAN, "pt": _PORTUGUESE, "nl": _DUTCH},
    **dict.fromkeys(("id", "ja", "km", "lo", "ms", "th", "vi", "zh"), Grammar("none")),
}
# After these, an English entity may be a verb, an adjective or a noun, and only the words before it tell which.
BEFORE_A_PREDICATE = _set("am are be feel get gets how is it it's not was were")
BEFORE_AN_INFINITIVE = _set("expected forget going have like likely me need remember reminder supposed want")
COMMON_VERBS = _set(
    "ask bring buy call cancel check clean do drink eat feed find finish get give go leave make meet pack pay pick "
    "put read see send start stop submit take tell text turn visit wake walk wash watch write"
)
# These take a day, a date or a time of day alike.
BEFORE_ANY_TIME = _set("after before by for from since till until")
# With a word for a time after them, these make an English adverb, as in "next week".
BEFORE_A_TIME = _set("each every last next this")
TIMES = _ENGLISH.durations | _ENGLISH.weekdays | _ENGLISH.months | _set("afternoon evening morning weekend")
LARGER_NUMBERS = _set(
    "zero thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty "
    "ninety hundred thousand"
)


def grammar_of(language: str) -> Grammar:
    return _GRAMMARS.get(without_variant(language), Grammar("unknown"))
