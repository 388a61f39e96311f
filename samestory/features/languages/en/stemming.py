"""Light stemming, after step 1 of Porter (1980): inflections go, and endings that make another word stay."""

from samestory.kernels import U32, kernel

_D, _E, _G, _I, _L, _N, _S, _U, _W, _Y, _Z = map(ord, "degilnsuwyz")


@kernel
def _is_vowel(char: int) -> bool:
    return char in (ord("a"), _E, _I, ord("o"), _U, _Y)


@kernel
def stem_end(word: U32, length: int) -> int:
    """The length of a word's stem. A final "y" is changed to "i" in place."""
    if length < 4 or word[length - 1] > _Z:
        return length
    last, before = word[length - 1], word[length - 2]
    if (
        last == _S
        and before != _S
        and before != _U
        and before != _I
        and not (length == 4 and word[0] == _N and before == _W)
    ):
        length -= 1
        last, before = word[length - 1], word[length - 2]
    ending = 0
    if last == _D and before == _E and word[length - 3] != _E:
        ending = 2
    elif last == _G and before == _N and word[length - 3] == _I:
        ending = 3
    if ending and length - ending >= 3:
        for i in range(length - ending):
            if _is_vowel(word[i]):
                length -= ending
                last = word[length - 1]
                if length > 3 and last == word[length - 2] and last != _L and last != _S and last != _Z:
                    length -= 1
                break
    elif last == _E and length > 3:
        length -= 1
    if length > 3 and word[length - 1] == _Y and not _is_vowel(word[length - 2]):
        word[length - 1] = _I
    return length
