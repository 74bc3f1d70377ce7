"""What the full language adds to the parser: lists, subscripts, transposes, norms and methods."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from unicodedata import normalize

from adcli.functions.primitives import DIV, MUL, POW
from adcli.graph.names import array_name, is_item
from adcli.parser import calls, groups, operands, operators
from adcli.parser.dialects import Level
from adcli.parser.full import binders, tokens
from adcli.parser.full.functions import ARRAY_FUNCTIONS
from adcli.parser.full.terms import Index, Infix, Keyword, Listed, Transpose, Word
from adcli.parser.full.tokens import NORM, TRANSPOSE
from adcli.parser.functions import Builtin, function_named, is_wolfram_function
from adcli.parser.lexer import END, Token, is_number, tokenize
from adcli.parser.names import is_name
from adcli.parser.state import BRACKETS, Group, Operand, Parser
from adcli.parser.syntax import Call

_OWNER_SECOND = ("where", "polygamma")
"""In PyTorch, `x.where(test, y)` is `where(test, x, y)`."""
_ATTRIBUTES = "shape", "size", "ndim", "length"
_SQUARE = r"\^2|\^\{2\}"
_NORM_ORDER = (
    r"_\{ *(\\infty|∞|[0-9]++(?:\.[0-9]++)?|[^\W\d]\w*) *\}"
    r"|_ *(\\infty|∞|inf|[Ff]ro|[0-9]++|[^\W\d])|([₁₂ₚ])"
)
_WORDS = {"None": "None", "newaxis": "None", "end": "end", "inf": "inf", "Inf": "inf"}
_WORDS |= {"infty": "inf", "∞": "inf"}
_WORDS |= {f(word): word for word in ("True", "False") for f in (str, str.lower, str.upper)}
_INTERNAL = {"through", "unpacked"}
"""The grammar calls these for itself."""
_LONGEST_SUBSCRIPT = 400
_SIGN = re.compile(r"%\*%|\.?[*/^]\*?|[@⊙∘·⋅•∙×✕⨯]|\\(?:odot|circ|cdot|times)")
_SAME_SIGN = {"%*%": "@", "⊙": ".*", "∘": ".*", r"\odot": ".*", r"\circ": ".*", r"\times": "×"}
_SAME_SIGN |= dict.fromkeys(["⋅", "•", "∙", r"\cdot"], "·") | dict.fromkeys("✕⨯", "×")


class FullGrammar:
    functions = ARRAY_FUNCTIONS.keys() - _INTERNAL

    def __init__(self, p: Parser, arrays: Collection[str]) -> None:
        """`arrays` names those that the point or the options give."""
        self.p = p
        self.arrays = p.scope.subscripted = set(arrays)
        tokens.rewrite(p)
        self.binders = binders.Binders(p)
        self._solves = tokens.solving_backslashes(p)

    def operand(self, p: Parser, token: Token) -> Operand | None:
        word, start, end = token = self._with_restyled_stem(token)
        bare, is_free = word.lstrip("\\"), word not in p.scope
        in_call = p.groups[-1].then is not None
        if word in (r"\sum", r"\prod") and p.typed(token) in (word, "∑", "∏", "Σ"):
            self.binders.big_operator(token)
        elif word == NORM or (word == "|" == p.peek() and p.text.count("||", start) > 1):
            self._norm(token)
        elif word in self.binders.helpers and p.peek() in BRACKETS:
            self.binders.call(token)
        elif in_call and is_name(word) and p.peek() == "=" and not p.dialect.is_excel:
            if p.dialect.is_latex and word != "axis":
                return operands.operand(p, token)
            p.ahead.pop()
            p.prefix(Level.CHOICE, start, Keyword(word))
        elif word[0] in "'\"" or (is_free and bare in _WORDS and (in_call or bare != "end")):
            return p.add(Word(_WORDS.get(bare) or word[1:-1]), (), (start, end)), start, end
        elif is_free and (function := _function(bare)) and self._is_called(token):
            calls.call(p, function, token)
        elif is_free and (filled := groups.known_array(p, token)):
            items = [p.add_name(item, (start, end))[0] for item in filled.items]
            rows = [len(items)] if len(filled.shape) == 1 else [filled.shape[1]] * filled.shape[0]
            return p.add(Listed(rows), tuple(items), (start, end)), start, end
        elif is_name(word) and self._is_subscripted(word, end):
            return p.add_name(operands.restyled(p, token), (start, end))
        else:
            return operands.operand(p, token)
        return None

    def _with_restyled_stem(self, token: Token) -> Token:
        r"""`\theta_j` is an item of the array θ."""
        scope, (stem, bar, subscript) = self.p.scope, token[0].partition("_")
        if not bar or stem in scope or token[0] in scope or scope.alike(token[0]):
            return token
        alike = [name for name in scope.alike(stem) if name in self.arrays]
        return (f"{alike[0]}_{subscript}", *token[1:]) if len(alike) == 1 else token

    def _is_called(self, token: Token) -> bool:
        p = self.p
        if p.typed(token) == r"\dot":  # an accent
            return False
        return p.peek() in BRACKETS or (token[0][0] == "\\" and p.peek() != END)

    def _is_subscripted(self, word: str, end: int) -> bool:
        p = self.p
        if p.scope.is_element(word) and word not in p.scope:
            return True
        is_function = function_named(word) or is_wolfram_function(word)
        if p.ahead[-1][1] != end or (is_function and word not in p.scope):
            return False
        return p.peek() == "[" or (p.peek() == "(" and self._is_round_index(word, 1))

    def _is_round_index(self, name: str, skip: int) -> bool:
        """`x(2)` and `A(i, :)` are subscripts, but `A(x + y)` is a product."""
        p = self.p
        may_be_array = name in self.arrays or name in p.scope.values
        may_be_array |= name in p.scope.parameters and bool(p.dialect.shows("MATLAB"))
        if name in p.scope.headers or not may_be_array:
            return False
        inside = self._inside(skip)
        names = [word for word, _, _ in inside if is_name(word)]
        is_whole = all(word.isdecimal() for word, _, _ in inside if is_number(word))
        return is_whole and all(x not in p.scope or x in self.binders.indices for x in names)

    def _inside(self, skip: int) -> list[Token]:
        """The tokens ahead, up to the bracket that closes the one before them."""
        depth, found = 1, list[Token]()
        for token in self.p.ahead[-1 - skip : -_LONGEST_SUBSCRIPT : -1]:
            depth += (token[0] in BRACKETS) - (token[0] in BRACKETS.values())
            if not depth:
                break
            found.append(token)
        return found

    def operator(self, p: Parser, left: Operand, token: Token) -> Operand | None:
        (term, start, end), word, closer = left, token[0], p.groups[-1].closer
        head = p.terms[term][0]
        touches = end == token[1] and not isinstance(head, Decimal)
        touches &= not p.text.startswith(r"\begin", end)  # a matrix, which is spelled as a list
        if word == TRANSPOSE:
            if p.typed(token) in ("'", ".'", "′", TRANSPOSE):  # as in MATLAB, A^-1' is (A^-1)'
                term, start, _ = p.reduce(Level.SIGN, *left)
            typed = p.typed(token) if token[1] < token[2] else ""
            return p.add(Transpose(typed), (term,), (start, token[2])), start, token[2]
        if closer == NORM and (word == NORM or word == "|" == p.peek()):
            last = token if word == NORM else p.ahead.pop()
            return groups.close(p, left, (NORM, token[1], last[2]))
        if word == "for":
            self.binders.generator(left, token)
            return None
        if word == "." and is_name(p.peek()):
            return self._method(left, p.ahead.pop())
        is_named = isinstance(head, str) and end != p.closed_at
        if touches and word == "_" and is_named and p.peek() == "{":
            self._index(left, p.ahead.pop(), "_")
        elif touches and word == "[" and (is_named or not p.dialect.is_latex):
            self._index(left, token, "[")
        elif touches and word == "(" and is_named and self._is_round_index(str(head), 0):
            self._index(left, token, "(")
        else:
            return operators.operator(p, left, token)
        return None

    def _index(self, array: Operand, opener: Token, bracket: str) -> None:
        """Each colon is read as a comma, with `None` for a part that is left out."""
        p, inside = self.p, self._inside(0)
        typed, is_from_one = len(inside), bracket == "(" or p.dialect.counts_from_one
        words = [word for word, _, _ in inside]
        if (
            bracket == "["
            and words[:1] + words[-1:] == ["[", "]"]
            and self._is_double_bracket(words)
        ):
            inside, is_from_one = inside[1:-1], True
        if p.dialect.shows("R") and ":" in words and {"+", "-"} & {*words} and "(" not in words:
            help = "R reads 2:n-1 as (2:n)-1; put brackets around the range's end"
            raise p.error("this range is ambiguous", (inside[0][1], inside[-1][2]), help)
        parts, depth, last, read = [1], 0, ",", []
        for word, start, end in [*inside, (END, opener[2], opener[2])]:
            if not depth and word in (",", ":", END):
                if ":" in (word, last) and last in ",:":
                    read.append((r"\None", start, start))
                if word == ",":
                    parts.append(1)
                elif word == ":":
                    parts[-1] += 1
            read.append(("," if word == ":" and not depth else word, start, end))
            depth, last = depth + (word in BRACKETS) - (word in BRACKETS.values()), word
        p.ahead[len(p.ahead) - typed :] = reversed(read[:-1])
        has_end = any(word == "end" for word, _, _ in inside) and "end" not in p.scope
        index = Index(parts, bracket, is_from_one or has_end)

        def then(subscripts: list[int], end: int) -> Operand:
            if len(subscripts) != sum(parts) or max(parts) > 3:
                raise p.error("these subscripts cannot be read", (opener[1], end))
            return p.add(index, (array[0], *subscripts), (array[1], end)), array[1], end

        p.open(opener, BRACKETS[opener[0]], then)

    def _is_double_bracket(self, words: list[str]) -> bool:
        """Whether double brackets are Mathematica's or R's, and not NumPy's list of indices."""
        dialect = self.p.dialect
        is_plain = "," not in words and dialect.array_style != "NumPy"
        return words.count("[") == 1 and (is_plain or bool(dialect.shows("Wolfram", "R")))

    def _method(self, owner: Operand, token: Token) -> Operand | None:
        """`x.sum(axis=0)` is `sum(x, axis=0)`."""
        p, name, (term, start, _) = self.p, array_name(token[0]), owner
        function = _function(name) or function_named(name)
        if function is None:
            help = "for a product of arrays, write @; if this is a variable, write _ for the dot"
            message = f"unknown method {p.typed(token)}"
            raise p.error(message, token[1:], None if p.peek() == "(" else help)
        call = _Method(p, function, (f"\\{name}", start, token[2]), owner=term)
        if is_item(token[0]):  # x.shape[0]
            rest = tokenize(p.text[token[1] + len(name) : token[2]])[:-1]
            p.ahead += [(word, token[2], token[2]) for word, _, _ in reversed(rest)]
        if p.peek() != "(":
            if name not in _ATTRIBUTES:
                p.note(f".{name} is read as a function of what is before the dot", token[1:])
            return call.finish([], token[2])
        opener = p.ahead.pop()
        if p.peek() == ")":
            return call.finish([], p.ahead.pop()[2])
        p.open(opener, ")", call.finish)
        return None

    def _norm(self, opener: Token) -> None:
        p, start = self.p, opener[1]
        if opener[0] == "|":
            p.ahead.pop()

        def then(inside: int, end: int) -> Operand:
            order: tuple[int, ...] = ()
            if found := re.match(rf"({_SQUARE})?(?:{_NORM_ORDER})", p.text[end : end + 24]):
                text = normalize("NFKC", found[found.lastindex or 0]).lstrip("\\")
                span, end = (end, end + found.end()), end + found.end()
                tokens.skip_to(p, end)
                word = "fro" if text in ("F", "Fro", "fro") else _WORDS.get(text)
                head = Word(word) if word else Decimal(text) if is_number(text) else text
                order = (p.add(head, (), span),)
            call = Call(ARRAY_FUNCTIONS["norm"], (NORM, start, end), False)
            norm = p.add(call, (inside, *order), (start, end))
            if found and found[1]:  # as in ||x||^2_2
                p.ahead += [("2", end, end), ("^", end, end)]
            return norm, start, end

        p.open_single(opener, NORM, then)

    def listed(self, group: Group, last: Operand, end: int) -> Operand | None:
        """The list that a bracket held, if it is one. `[x]` is only in a list of lists."""
        p, span = self.p, (group.opener[1], end)
        items = [item[0] for item in (*p.items[group.first_item :], last)]
        is_row = group.closer == "]" == p.groups[-1].closer and not p.groups[-1].then
        is_row &= p.pending[-1][1] is p.groups[-1] and p.peek() in (",", "]")
        is_nested = group.closer in ("]", "}") and isinstance(p.terms[last[0]][0], Listed)
        if not (items[1:] or is_row or is_nested):
            return None
        if group.closer == ")" and items[1:] and not p.groups[-1].then:
            groups.refuse_decimal_comma(p, (",", p.items[-1][2], p.items[-1][2] + 1))
        del p.items[group.first_item :]
        ends = [*(at - group.first_item for at in group.row_ends or ()), len(items)]
        rows = [b - a for a, b in zip([0, *ends], ends, strict=False)]
        return p.add(Listed(rows), tuple(items), span), *span

    def matched(self, names: list[str], values: list[int]) -> list[int]:
        """One name takes a list of several values, and several names the items of one."""
        p = self.p
        span = p.terms[values[0]][2][0], p.terms[values[-1]][2][1]
        for name in filter(is_item, names):
            if (array := array_name(name)) in p.scope:
                help = "build the array with a list, or with where(…)"
                raise p.error(f"an item of the array {array} cannot be changed", span, help)
        p.scope.subscripted.update(names)
        if values[1:] and not names[1:]:
            return [p.add(Listed([len(values)]), tuple(values), span)]
        if names[1:] and not values[1:]:
            count = p.add(Decimal(len(names)), (), span)
            call = Call(ARRAY_FUNCTIONS["unpacked"], ("", *span), False)
            items = (p.add(Decimal(k), (), span) for k in range(len(names)))
            return [p.add(call, (values[0], k, count), span) for k in items]
        return values

    def review(self, p: Parser) -> None:
        """Recovers the sign typed for each product, which the lexer made `*`, and finds loops."""
        for term, (head, parts, span) in enumerate(p.terms):
            if head is MUL or head is DIV or head is POW:
                first, last = p.terms[parts[0]][2][1], p.terms[parts[1]][2][0]
                if p.text.endswith(".", 0, first):  # the number in 1./x has taken the dot
                    first -= 1
                between = p.text[first:last]
                solves = "\\" in between and not self._solves.isdisjoint(range(first, last))
                sign = "\\" if solves else _sign_in(between)
                left = p.terms[parts[0]][0]
                follows = left.sign if isinstance(left, Infix) and ")" not in between else None
                p.terms[term] = Infix(head, sign, follows), parts, span
            elif isinstance(head, Call) and head.function.name in ("sum", "prod"):
                p.terms[term] = head, self.binders.with_bounds(parts, span), span


@dataclass(eq=False, repr=False)
class _Method(calls.OpenCall):
    owner: int = 0

    def finish(self, arguments: list[int], end: int) -> Operand:
        place = int(self.function.name in _OWNER_SECOND)
        arguments = [*arguments[:place], self.owner, *arguments[place:]]
        return calls.OpenCall.finish(self, arguments, end)


def _function(name: str) -> Builtin | None:
    return None if name.lower() in _INTERNAL else ARRAY_FUNCTIONS.get(name.lower())


def _sign_in(between: str) -> str:
    """The sign that was typed between two operands; nothing if they stand side by side."""
    found = _SIGN.search(re.sub("#.*", "", between))
    return _SAME_SIGN.get(found[0], found[0]) if found else ""
