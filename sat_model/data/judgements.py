"""Words that judge a person's ethnicity, body or standing. A class uploads photos of each other.

The lists are model-labelled, and English only.
"""

# A model that never reads these cannot say them, so they go whatever they describe.
ALWAYS = frozenset(
    """african africans arab arabic asian asians caucasian chinese ethnic european foreign hispanic indian indians
    japanese jewish korean latina latino mexican muslim native oriental skinned tribal
    attractive balding beautiful burly busty chubby cute fat gorgeous handsome heavyset lovely muscular naked nude
    obese overweight plump pretty scantily sexy shirtless skinny slender slim stocky tanned topless ugly
    beggar crazy disabled drunk gay handicapped hippie hipster homeless poor wealthy""".split()
)
# These are fair to say of a cat, a flag or an eagle.
OF_PEOPLE = frozenset("american bald black brown dirty hairy heavy hot pale rich tan thin white wrinkled".split())
PEOPLE = frozenset(
    """adult adults baby boy boys child children couple family female females gentleman girl girls guy guys kid kids
    ladies lady male males man men people person teen teenager teenagers teens toddler woman women""".split()
)
_PAIRS = frozenset(
    tuple(pair.split())
    for pair in """african american,native american,asian american,middle eastern,dark skinned,light skinned,
    fair skinned,brown skinned,scantily clad,scantily dressed,heavy set,half naked,bare chested""".split(",")
)
_AGES = frozenset("elderly little middle old older small young".split())
_SMALL_WORDS = frozenset("a an and are at by for from in is of on or the to with".split())


def without_judgements(words: list[str]) -> list[str]:
    """The caption without such words, or no words at all if it would no longer be a sentence."""
    judging = [_judges(words, place) for place in range(len(words))]
    kept: list[str] = []
    for place, word in enumerate(words):
        if judging[place]:
            if place + 1 == len(words) or words[place + 1] in _SMALL_WORDS:
                return []
            continue
        if place and judging[place - 1] and kept[-1:] in (["a"], ["an"]):
            kept[-1] = "an" if word[0] in "aeiou" else "a"
        kept.append(word)
    return kept


def _judges(words: list[str], place: int) -> bool:
    word, around = words[place], (tuple(words[max(place - 1, 0) : place + 1]), tuple(words[place : place + 2]))
    if word in ALWAYS or not _PAIRS.isdisjoint(around):
        return True
    return word in OF_PEOPLE and next((later for later in words[place + 1 :] if later not in _AGES), "") in PEOPLE
