"""A figure as pixels."""

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image


def picture(figure: Figure, dpi: float) -> Image.Image:
    """Drawn once, where `savefig` would draw twice."""
    figure.set_dpi(dpi)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombytes("RGBA", size, pixels).convert("RGB")
