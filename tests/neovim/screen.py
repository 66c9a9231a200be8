"""Neovim's screen, kept from its UI events, as text and as a picture."""

from PIL import Image, ImageDraw, ImageFont

CELL = (9, 19)


class Screen:
    def __init__(self):
        self.width = 0
        self.rows = []
        self.styles = {0: {}}
        self.colours = (0xFFFFFF, 0)
        self.cursor = (0, 0)

    def apply(self, events):
        for name, *calls in events:
            for arguments in calls:
                getattr(self, f"_{name}", lambda *_: None)(*arguments)

    def _grid_resize(self, _, width, height):
        self.width = width
        self.rows = [[(" ", 0)] * width for _ in range(height)]

    def _grid_clear(self, grid):
        self._grid_resize(grid, self.width, len(self.rows))

    def _grid_line(self, _, row, column, cells, *rest):
        style = 0
        for text, *more in cells:
            style = more[0] if more else style
            for _ in range(more[1] if len(more) > 1 else 1):
                self.rows[row][column] = (text, style)
                column += 1

    def _grid_scroll(self, _, top, bottom, left, right, count, *rest):
        for row in range(top, bottom - count) if count > 0 else range(bottom - 1, top - count - 1, -1):
            self.rows[row][left:right] = self.rows[row + count][left:right]

    def _grid_cursor_goto(self, _, row, column):
        self.cursor = (row, column)

    def _hl_attr_define(self, number, style, *rest):
        self.styles[number] = style

    def _default_colors_set(self, foreground, background, *rest):
        self.colours = (foreground, background)

    def __str__(self):
        return "\n".join("".join(text for text, _ in row).rstrip() for row in self.rows)

    def style_of(self, text):
        """How the start of the last `text` on screen is drawn."""
        for row in reversed(self.rows):
            if (column := "".join(cell[:1] or " " for cell, _ in row).rfind(text)) >= 0:
                return self.styles[row[column][1]]
        raise AssertionError(f"{text!r} is not on screen:\n{self}")

    def save(self, path):
        fonts = {
            (bold, italic): ImageFont.truetype(f"DejaVuSansMono{'-' * (bold or italic)}{name}.ttf", 15)
            for bold in (False, True)
            for italic in (False, True)
            for name in ["Bold" * bold + "Oblique" * italic]
        }
        width, height = CELL
        image = Image.new("RGB", (self.width * width, len(self.rows) * height))
        draw = ImageDraw.Draw(image)
        for y, row in enumerate(self.rows):
            for x, (text, number) in enumerate(row):
                style, left, top = self.styles[number], x * width, y * height
                colours = [style.get("foreground", self.colours[0]), style.get("background", self.colours[1])]
                flipped = bool(style.get("reverse")) != ((y, x) == self.cursor)
                ink, paper = (f"#{colour:06x}" for colour in (colours[::-1] if flipped else colours))
                draw.rectangle((left, top, left + width - 1, top + height - 1), paper)
                draw.text((left, top), text, ink, fonts[bool(style.get("bold")), bool(style.get("italic"))])
                if style.get("underline"):
                    draw.line((left, top + height - 2, left + width - 1, top + height - 2), ink)
        path.parent.mkdir(parents=True, exist_ok=True)
        image.save(path, optimize=True)
