"""Every file that a page may load. Each comes from an installed package, and none from a CDN."""

from importlib.util import find_spec
from pathlib import Path


def _inside(package: str, path: str) -> Path:
    spec = find_spec(package)
    if not spec or not spec.origin:
        raise ModuleNotFoundError(package)
    return Path(spec.origin).parent / path


_STATIC = Path(__file__).with_name("static")
ASSETS = {
    **{path.relative_to(_STATIC).as_posix(): path for path in _STATIC.rglob("*.*")},
    "plotly.js": _inside("plotly", "package_data/plotly.min.js"),
    "swagger-ui.js": _inside("fastapi_swagger", "resources/swagger-ui-bundle.js"),
    "swagger-ui.css": _inside("fastapi_swagger", "resources/swagger-ui.css"),
}
# Plotly and Swagger set styles inline. No script runs unless it is one of the files above.
CONTENT_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
