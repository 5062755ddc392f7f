"""What can go wrong, and what was repaired."""


class Error(Exception):
    """A file could not be read or written, or a scene could not be drawn. A wrong type raises `TypeError`."""


class InvalidValueError(Error, ValueError):
    """An argument cannot be used. The message names it."""


class FileError(Error, OSError):
    """The system would not read or write a file."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder is not there."""


class OutOfMemoryError(Error, MemoryError):
    """A model or a frame would take more memory than is left. The process and its scenes are unharmed."""


class ModelWarning(UserWarning):
    """Something in a model was skipped or repaired."""
