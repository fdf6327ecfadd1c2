"""Which language a text is in, and that language's stop words and stemmer. Languages go by their ISO 639-1 codes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain, filterfalse
from string import ascii_lowercase
from threading import get_ident

_STEMMERS = """en:english de:german es:spanish fr:french pt:portuguese it:italian nl:dutch sv:swedish da:danish
no:norwegian fi:finnish hu:hungarian pl:polish tr:turkish cs:czech ro:romanian id:indonesian ca:catalan hr:serbian
lt:lithuanian et:estonian eu:basque ru:russian el:greek ar:arabic fa:persian hi:hindi ta:tamil hy:armenian"""
STEMMERS = dict(pair.split(":") for pair in _STEMMERS.split())
_TOLD_BY_WORDS = (*STEMMERS, "uk", "bg", "vi", "sk", "sl", "lv", "ur", "mr")
"""Of two that fit a text equally, the earlier is taken."""
_BY_SCRIPT = """CYRILLIC:ru GREEK:el ARABIC:ar HEBREW:he DEVANAGARI:hi BENGALI:bn TAMIL:ta ARMENIAN:hy THAI:th
HANGUL:ko CJK:zh HIRAGANA:ja KATAKANA:ja"""
_SCRIPTS = dict(pair.split(":") for pair in _BY_SCRIPT.split())
_SHARED_SCRIPTS = {"ru": ("ru", "uk", "bg"), "ar": ("ar", "fa", "ur"), "hi": ("hi", "mr")}

# The libraries' lists come from running text. They lack much of what only serves to ask, which no answer repeats.
_ASKING = {
    "en": "also anything aren could d didn doesn either get got isn ll m many may might much must please re shall "
    "something tell us ve whats whether whose would",
    "de": "darf gibt muss wurde wurden viele wann warum wem wen wer weshalb wieso wieviel "
    "wofür woher wohin womit woran worauf",
    "es": "cuál cuáles cuándo cuánta cuántas cuánto cuántos cómo dónde puede puedo quién quiénes",
    "fr": "combien comment dois faut ils les où peut pourquoi puis quand quel quelle quelles quels quoi",
    "pt": "onde posso quais quanta quantas quanto quantos são é",
    "it": "cosa posso qual quali quando",
    "nl": "hoeveel waar waarom wanneer welk welke",
    "sv": "många varför",
    "da": "hvilke hvilken hvordan hvorfor hvornår",
    "fi": "kuinka milloin miten monta montako onko paljonko",
    "pl": "dlaczego gdzie jakie kiedy który",
    "tr": "hangi kadar kaç nasıl nedir nerede",
    "ru": "какие какое каков какова почему сколько",
    "uk": "в де до з і коли на скільки у чому що як яка який які",
    "el": "ποια ποιο ποιος πού πόσα πόσες πόσο πότε είναι",
    "ar": "أين كيف لماذا ماذا متى هل",
    "he": "איך איפה האם כמה למה מתי",
    "hi": "कब कहाँ कितना कितनी कितने कैसे कौन क्या क्यों",
}
UNSPACED_STOP_WORDS = {
    "zh": "什么时候|为什么|什么|多少|哪[个些里一]?|如何|怎[么样]|[是的了吗谁]",
    # Hiragana after other letters is grammar, unless a short word stands there between two particles.
    "ja": "[はがをに]?(?:何[時日円人]?|いくら|いくつ|いつ|どこ|どれ|どの|どう|なぜ|教えて)[ぁ-ん]*"
    r"|(?<=[^\Wぁ-ん])(?:[のをはがにでと](?=[ぁ-ん]{2,4}[はがをの])|[ぁ-ん]+)|[のをはがにでと](?![ぁ-ん])",
    "ko": r"\b(?:얼마|무엇|언제|어디|어떻|누구|몇|왜)\w*|(?:[인한되하있]?[나가까]요|[입합됩습]니까)\b"
    r"|(?<=\w\w)(?:에서|에게|으로|부터|까지|[이가의에로와과도])는?\b|(?<=\w)[은는을를]\b",
    "th": "อะไร|เท่าไ(?:หร่|ร)|ที่ไหน|เมื่อไ(?:หร่|ร)|อย่างไร|ไหม|ใคร|กี่|คือ",
}
"""Patterns for question words and particles, where no space sets them apart for a list to find."""
_SPACES = bytes(code if chr(code).isalnum() or chr(code) == "_" else 32 for code in range(256))
_MAX_GUESSES = 4
_SHORT = 20
"""Among more words than this, a single stop word or accent is there by chance."""
_SAMPLE = 1500
"""Characters that are looked at."""

MARKS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0df3"
"""Accents, and the vowel signs of Hebrew, Arabic and India, which `\\w` takes for the end of a word."""


@cache
def stop_words(language: str) -> frozenset[str]:
    """In lower case, with their accents."""
    from whoosh.lang.stopwords import stoplists

    if language in stoplists and language != "tr":  # Snowball's own lists, of which Turkish is none
        listed = stoplists[language]
    else:
        import stopwordsiso

        # These lists also hold words such as "year" and "work". Their short words are the grammatical ones.
        short = 3 if language in ("ar", "fa", "ur", "he") else 4  # these write few vowels
        listed = {word for word in stopwordsiso.stopwords(language) if len(word) <= short and not word.isdigit()}
    return frozenset([*listed, *_ASKING.get(language, "").split()])


def language_of(text: str) -> str | None:
    """By its script and its stop words. None where they do not tell, as with "du command" or a row of figures."""
    told, languages = _guess(text[:_SAMPLE])
    return languages[0] if told else None


def possible_languages(text: str) -> tuple[str, ...]:
    """Its language, or else the few that a stop word or an accent hints at. One too many does little harm."""
    return _guess(text[:_SAMPLE])[1]


@lru_cache(maxsize=4096)
def _guess(text: str) -> tuple[bool, tuple[str, ...]]:
    if text.isascii():
        typed = text.encode().translate(_SPACES).decode().split()  # far quicker than a pattern
    else:
        typed = re.findall(rf"[\w{MARKS}]+", unicodedata.normalize("NFC", text))
    # Words in capitals are names: MIT says nothing for German.
    said = set(map(str.lower, typed if text.isupper() else filterfalse(str.isupper, typed)))
    if not text.isascii() and (script := _main_script(typed)):
        return True, (max(_SHARED_SCRIPTS.get(script, (script,)), key=lambda each: len(said & stop_words(each))),)
    said.difference_update(ascii_lowercase)
    # The usual case, for which no other list is loaded. "Was", "in" and "is" are German or Dutch too.
    if len(said & stop_words("en")) >= max(2 if said & {"what", "which", "how", "when"} else 5, len(said) / 5):
        return True, ("en",)
    votes = Counter(chain.from_iterable(filter(None, map(_speakers().get, said))))
    most = max(votes.values(), default=0)
    best = tuple(sorted((language for language, count in votes.items() if count == most), key=_TOLD_BY_WORDS.index))
    if best:
        # One word is enough only if it could not be a name or a command in an English text.
        asking = _ASKING.get(best[0], "").split()
        sure = any(not word.isascii() or word in asking for word in stop_words(best[0]) & said)
        if most + sure >= max(2, min(len(said) / 8, 2 + len(said) / 25)):
            return True, best[:1] if "en" in best else best[:_MAX_GUESSES]
    best = best if len(said) <= _SHORT else ()
    accented = [*filterfalse(str.isascii, said)]
    if len(accented) > len(said) / _SHORT:
        accents = set(filterfalse(str.isascii, "".join(accented)))
        best += tuple(language for language in _TOLD_BY_WORDS if accents <= _alphabet(language))
    return False, tuple(language for language in dict.fromkeys(best) if language != "en")[:_MAX_GUESSES]


@cache
def _speakers() -> dict[str, list[str]]:
    """For each stop word, the languages that have it."""
    found: dict[str, list[str]] = {}
    for language in _TOLD_BY_WORDS:
        for word in stop_words(language):
            found.setdefault(word, []).append(language)
    return found


@cache
def _alphabet(language: str) -> frozenset[str]:
    return frozenset("".join(stop_words(language)))


def _main_script(typed: list[str]) -> str | None:
    """The language of the script other than Latin, if that has a good share. Such texts borrow many Latin words."""
    letters = "".join(typed)
    beyond_latin = re.sub("[\0-\u036f\u1e00-\u1eff]+", "", letters)
    if len(beyond_latin) * 5 < len(letters):
        return None
    scripts = Counter(filter(None, map(script_language, beyond_latin[:200])))
    best = max(scripts, key=scripts.__getitem__, default=None)
    return "ja" if best == "zh" and "ja" in scripts else best


@lru_cache(maxsize=8192)
def script_language(letter: str) -> str | None:
    """The most widely written language of the letter's script. None for Latin."""
    return _SCRIPTS.get(unicodedata.name(letter, "").partition(" ")[0])


def snowball(word: str, language: str | None) -> str:
    """The stem of a word in lower case, or the word itself in a language with no stemmer."""
    return (language in STEMMERS and _stemmer(language, get_ident())(word)) or word


@lru_cache(maxsize=256)
def _stemmer(language: str, thread: int) -> Callable[[str], str]:
    """A stemmer holds state, so each thread has its own."""
    import snowballstemmer

    stemmer = snowballstemmer.stemmer(STEMMERS[language])
    stemmer.maxCacheSize = 0  # its callers keep one
    stem_word: Callable[[str], str] = stemmer.stemWord
    return stem_word


def library_versions() -> str:
    """Stored stems are out of date when this changes."""
    from importlib.metadata import version

    return " ".join(map(version, ("snowballstemmer", "whoosh-reloaded", "stopwordsiso")))
