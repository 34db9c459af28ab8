"""Writes OP2 files of modes, as MSC Nastran's DMAP Programmer's Guide lays them out."""

import numpy as np

_PIECE_WORDS = 65536  # the longest Fortran record


class Op2Writer:
    """`word` is the type of its whole numbers, such as <i4 or >i8."""

    def __init__(self, stream, word="<i4"):
        self.stream = stream
        self.word = np.dtype(word)
        self.real = np.dtype(word.replace("i", "f"))

    def fortran(self, data):
        length = np.array([len(data)], self.word.str[0] + "i4").tobytes()
        self.stream.write(length + data + length)

    def markers(self, *values):
        for value in values:
            self.fortran(np.array([value], self.word).tobytes())

    def pieces(self, words):
        for start in range(0, len(words), _PIECE_WORDS):
            piece = words[start : start + _PIECE_WORDS]
            self.markers(len(piece))
            self.fortran(piece.tobytes())

    def text(self, text, words):
        """Each word holds four characters, whatever its size."""
        padded = text.ljust(4 * words)
        fours = (padded[at : at + 4].ljust(self.word.itemsize) for at in range(0, 4 * words, 4))
        return np.frombuffer("".join(fours).encode(), self.word)

    def table(self, rows, reals):
        """The words of rows in which those columns are real numbers."""
        rows = np.atleast_2d(rows)
        words = np.zeros(rows.shape, self.word)
        whole = [column for column in range(rows.shape[1]) if column not in reals]
        words[:, whole] = rows[:, whole]
        words.view(self.real)[:, list(reals)] = rows[:, list(reals)]
        return words.ravel()

    def header(self):
        """That of PARAM,POST,-1."""
        for words in np.array([1, 2, 27], self.word), self.text("NASTRAN FORT TAPE ID CODE - ", 7):
            self.pieces(words)
        self.pieces(self.text("XXXXXXXX", 2))
        self.markers(-1, 0)

    def block(self, name, records):
        self.pieces(self.text(name, 2))
        self.markers(-1)
        self.pieces(np.array([101, 0, 0, 0, 0, 0, 1], self.word))
        self.markers(-2, 1, 0)
        self.pieces(self.text(name, 2))
        count = 3
        for count, words in enumerate(records, 4):
            self.markers(1 - count, 1, 0)
            self.pieces(words)
        self.markers(-count, 1, 0, 0)

    def cards(self, key, rows, reals):
        """A record of GEOM1, GEOM2 or EPT."""
        return np.concatenate([np.array(key), self.table(rows, reals)]).astype(self.word)

    def identification(self, table, subcase, mode, eigenvalue, entry_words):
        first = self.table([21, table, 0, subcase, mode, eigenvalue, 0, 0, 1, entry_words, *[0] * 40], [5])
        return np.concatenate([first, self.text("", 96)]).astype(self.word)

    def eigenvalues(self, eigenvalues, masses):
        rows = [
            [mode, mode, value, np.sqrt(value), np.sqrt(value) / (2 * np.pi), mass, mass * value]
            for mode, (value, mass) in enumerate(zip(eigenvalues, masses, strict=True), 1)
        ]
        self.block("LAMA", [self.identification(6, 0, 0, 0, 7), self.table(rows, range(2, 7))])

    def eigenvectors(self, grids, eigenvalues, shapes, subcase=1, name="OUGV1"):
        """`shapes` gives each mode's (grid, 6) values."""

        def records():
            for mode, (value, shape) in enumerate(zip(eigenvalues, shapes, strict=True), 1):
                yield self.identification(7, subcase, mode, value, 8)
                yield self.table(np.column_stack([10 * grids + 1, np.ones(len(grids)), shape]), range(2, 8))

        self.block(name, records())
