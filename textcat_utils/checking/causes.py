"""What an error means, in a learner's terms. Each text claims no more than the message shows."""

import re
from typing import NamedTuple


class Cause(NamedTuple):
    id: str  # stored in specs, so it outlives the wording of any one version of a library
    pattern: str  # searched for in "Type: message"
    text: str


CAUSES = [
    Cause(*row)
    for row in [
        (
            "array-as-condition",
            r"truth value of an? (array|empty array|Series|DataFrame)",
            "A whole array is used where one True or False is needed. `if`, `not`, `and`, `or` and "
            "Python's own `max` and `min` of two values can't work element by element.",
        ),
        (
            "sparse-length",
            r"sparse (matrix|array) length is ambiguous",
            "A sparse matrix has no `len`. Its `shape` has the numbers of rows and columns.",
        ),
        (
            "sparse-plus-number",
            r"(adding|subtracting) a (nonzero scalar|sparse)",
            "You can't add or subtract a number and a sparse matrix, because that would fill in "
            "all the zeros of the matrix.",
        ),
        (
            "sparse-format",
            r"'coo_(matrix|array)' object is not subscriptable",
            "This sparse matrix is in a format that can't be indexed. `.tocsr()` converts it.",
        ),
        (
            "sparse-as-array",
            r"(cs[rc]|coo|lil|dok)_(matrix|array)",
            "A sparse matrix is asked for something that it can't do. It is not a NumPy array.",
        ),
        (
            "broadcast",
            r"could not be broadcast|could not broadcast|non-broadcastable|inconsistent shapes",
            "The shapes of two arrays don't fit. NumPy compares their sizes from the last axis "
            "backwards, and each two sizes must be equal, or one of them must be 1.",
        ),
        (
            "product",
            r"matmul: |not aligned|dimension mismatch",
            "The shapes don't fit a matrix product: its left side needs as many columns as its "
            "right side has rows.",
        ),
        (
            "axis",
            r"AxisError|too many indices|axis out of range|invalid index to scalar",
            "It asks for an axis that the value doesn't have: there are fewer dimensions than the "
            "code expects.",
        ),
        (
            "ragged",
            r"inhomogeneous|setting an array element with a sequence",
            "Several values are put where an array has room for one, or its rows differ in length.",
        ),
        (
            "array-as-number",
            r"arrays can be converted to (a )?(Python scalar|scalar index)|only (length-1|size-1)",
            "A whole array is given to something that takes one number, such as `float` or a "
            "function of `math`.",
        ),
        (
            "stacking",
            r"must have (the )?same (number of dim|shape)|must match exactly|cannot reshape",
            "The arrays don't have the sizes that joining or reshaping them needs.",
        ),
        (
            "cast",
            r"Cannot cast ufunc|UFuncOutputCastingError",
            "An array of whole numbers can't take fractions in place, as with `/=` or `+=`.",
        ),
        (
            "negative-power",
            r"Integers to negative integer powers",
            "NumPy can't raise whole numbers to a negative power.",
        ),
        (
            "domain",
            r"math domain error|expected a (positive|nonnegative) input",
            "It asks `math` for something that has no value, such as the logarithm of 0 or the "
            "root of a negative number.",
        ),
        ("zero", r"^ZeroDivisionError", "It divides by 0."),
        ("overflow", r"^OverflowError", "A number is too large for its type."),
        (
            "recursion",
            r"^RecursionError",
            "The calls never end: no condition for stopping is ever met, or the problem that is "
            "passed down gets no smaller.",
        ),
        (
            "empty",
            r"(empty sequence|argument is empty|zero-size array|from (an )?empty|least one array)",
            "It needs at least one item, as `max` and `min` do, and gets an empty list or array.",
        ),
        (
            "none",
            r"NoneType",
            "One of its values is None. That is also what `dict.get` gives for a missing key, and "
            "what a call gives if it returns nothing.",
        ),
        (
            "unpacking",
            r"values to unpack|cannot unpack",
            "The number of names to assign differs from the number of values for them.",
        ),
        (
            "index-type",
            r"indices must be|only integers|valid indices|must be of integer|interpreted as an int",
            "Something that is not a whole number is used as a position or a count.",
        ),
        (
            "mask",
            r"boolean index did not match",
            "A mask of True and False has another length than the axis that it picks from.",
        ),
        (
            "position",
            r"out of (range|bounds)|exceeds matrix dim",
            "It uses an index that is outside the list or the array.",
        ),
        ("key", r"^KeyError", "It looks up a key that is not there."),
        ("absent", r"not in list", "It looks for an item that is not in the list."),
        (
            "unhashable",
            r"unhashable type",
            "A list, dict, set or array can't be a key of a dict, or a member of a set.",
        ),
        (
            "unassigned",
            r"^UnboundLocalError",
            "A variable is read before this call has given it a value.",
        ),
        (
            "undefined",
            r"^NameError",
            "It uses a name that is not defined. Check its spelling, and that you have imported or "
            "defined it.",
        ),
        (
            "list-as-array",
            r"'list' object has no attribute '(shape|sum|mean|T|max|min|astype|size|dot|std|var)'"
            r"|operand type.*'list'|multiply sequence by non-int|between instances of 'list' and",
            "A Python list is used as if it were a NumPy array. `np.array` makes one of it.",
        ),
        (
            "array-as-list",
            r"'numpy.ndarray' object has no attribute '(count|index|append|remove|pop|extend)'",
            "A NumPy array is used as if it were a Python list.",
        ),
        (
            "attribute",
            r"^AttributeError",
            "It asks for a method or an attribute that this kind of value doesn't have.",
        ),
        (
            "not-callable",
            r"object is not callable",
            "Something that is not a function is called. Its name may have been given to a value, "
            "or an operator may be missing before a bracket.",
        ),
        (
            "not-a-collection",
            r"is not (iterable|subscriptable)|has no len\(\)|0-d array|unsized object",
            "It uses a value as if it were a list, and that value is something else.",
        ),
        (
            "arguments",
            r"positional argument|keyword argument|multiple values for",
            "A function is called with other arguments than it takes.",
        ),
        (
            "operands",
            r"unsupported operand|not supported between|can only concatenate|ufunc .* (not|no) ",
            "An operation gets a kind of value that it can't work on.",
        ),
        (
            "changed-in-loop",
            r"changed size during iteration",
            "A dict or a set is changed while a loop walks through it.",
        ),
    ]
]


def cause_of(name: str, message: str) -> Cause:
    said = f"{name}: {message}"
    return next((cause for cause in CAUSES if re.search(cause.pattern, said)), Cause("", "", ""))
