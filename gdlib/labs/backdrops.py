"""Keep a lab's recent backdrops in the browser, so that returning to one sends no image."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from itertools import count
from typing import NamedTuple

import ipywidgets as widgets

from ..panels.scene import Scene

MAX_BACKDROP_COUNT = 12


class Backdrop(NamedTuple):
    """A scene, and the widget that shows its backdrop."""

    scene: Scene
    image: widgets.Image


class BackdropStack:
    """A least-recently-used cache of scenes. In `widget`, their images lie on top of each other."""

    def __init__(self) -> None:
        self.widget = widgets.Box().add_class("gd-backdrops")
        self._cache: OrderedDict[Hashable, Backdrop] = OrderedDict()
        self._top_image: widgets.Image | None = None
        self._css_orders = count(1)

    def select_scene(self, key: Hashable, build_scene: Callable[[], Scene]) -> Scene:
        """Return the scene for `key`, built if it is not cached, and raise its image to the top."""
        if key not in self._cache:
            self._add_scene(key, build_scene())
        self._cache.move_to_end(key)
        scene, image = self._cache[key]
        if image is not self._top_image:
            self._top_image = image
            image.layout.order = str(next(self._css_orders))
        return scene

    def _add_scene(self, key: Hashable, scene: Scene) -> None:
        """Send the backdrop of `scene` to the browser, and evict the oldest if there are many."""
        image = widgets.Image(value=scene.backdrop.encode(), format="svg+xml")
        self._cache[key] = Backdrop(scene, image)
        children = [*self.widget.children, image]
        if len(self._cache) > MAX_BACKDROP_COUNT:
            _key, oldest = self._cache.popitem(last=False)
            children.remove(oldest.image)
            oldest.image.close()
            oldest.image.layout.close()
        self.widget.children = children
