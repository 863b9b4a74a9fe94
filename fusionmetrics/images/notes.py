"""What a reader of the scores should know about a result."""

from collections.abc import Sequence

from fusionmetrics.images.comparing import is_constant, is_copy
from fusionmetrics.images.image import Image
from fusionmetrics.images.roles import source_role


def result_notes(
    fused: Image, sources: Sequence[Image], *, may_equal_source: bool = False
) -> list[str]:
    """Sentences that say if a result is constant or a copy of a source, and so no fusion.

    A control that returns a source on purpose gives `may_equal_source`.
    """
    if is_constant(fused.pixels):
        if all(is_constant(source.pixels) for source in sources):
            return []
        return ["The result is constant: one flat level, with no picture."]
    if may_equal_source:
        return []
    equal = [is_copy(fused.pixels, source.pixels) for source in sources]
    if all(equal) or not any(equal):
        return []
    letter = source_role(equal.index(True)).upper()
    return [f"The result equals source {letter}, so nothing was fused."]
