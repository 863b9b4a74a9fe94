"""What the package raises and warns."""


class InputError(ValueError):
    """A mistake that the user can mend. The message gives the cause and the remedy."""


class InputWarning(UserWarning):
    """The input was usable, but something was done to it that the user should know."""


class UndefinedWarning(UserWarning):
    """A metric has no value on these images, and is NaN."""
