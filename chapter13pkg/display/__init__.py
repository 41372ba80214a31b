"""Figures and sliders. Needs the ``notebooks`` extra; nothing else in the package imports it."""

from chapter13pkg.display.explorer import Slider, explore
from chapter13pkg.display.style import COLORS, use_book_style

__all__ = ["COLORS", "Slider", "explore", "use_book_style"]
