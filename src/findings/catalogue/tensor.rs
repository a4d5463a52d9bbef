//! The rules about tracked tensor files.

rules! {
    Tensor;
    ADDED "tensor-added" Data {
        meaning: "A tracked tensor file, or an array in a tracked archive, is new.",
        before: "",
        after: "numpy.save('conv.npy', numpy.array([1.0, 2.0]))",
        help: "say in the pull request how the values were made",
    }
    REMOVED "tensor-removed" Data {
        meaning: "A tracked tensor file, or an array in a tracked archive, is gone.",
        before: "numpy.save('conv.npy', numpy.array([1.0, 2.0]))",
        after: "",
        help: "keep the file while a test compares with it",
    }
    SHAPE_CHANGED "tensor-shape-changed" Data {
        meaning: "An array has another shape, so its values cannot be compared.",
        before: "numpy.save('conv.npy', numpy.array([1.0, 2.0]))",
        after: "numpy.save('conv.npy', numpy.array([[1.0, 2.0]]))",
        help: "check that the operator's output is meant to change shape",
    }
    TYPE_CHANGED "tensor-type-changed" Data {
        meaning: "An array has another element type. Byte order does not count.",
        before: "numpy.save('conv.npy', numpy.array([1.0, 2.0]))",
        after: "numpy.save('conv.npy', numpy.array([1.0, 2.0], 'float32'))",
        help: "save the array with its former dtype, unless the operator's changed",
    }
    VALUES_CHANGED "tensor-values-changed" Data {
        meaning: "Some of an array's values changed.",
        before: "numpy.save('conv.npy', numpy.array([1.0, 2.0]))",
        after: "numpy.save('conv.npy', numpy.array([1.0, 2.5]))",
        help: "see where with `opgate tensor FILE --diff`",
    }
    NON_FINITE_ADDED "tensor-non-finite-added" Data {
        meaning: "An array has NaNs or infinities where it had none.",
        before: "numpy.save('conv.npy', numpy.array([1.0, 2.0]))",
        after: "numpy.save('conv.npy', numpy.array([1.0, numpy.nan]))",
        help: "look for an overflow or a division by zero in the operator",
    }
    UNREADABLE "tensor-unreadable" Unverified {
        meaning: "A tracked file changed and cannot be compared: it is a Git LFS pointer, pickled, damaged or too large.",
        before: "numpy.save('conv.npy', numpy.array([1.0, 2.0]))",
        after: "numpy.save('conv.npy', numpy.array([1.0, None]))",
        help: "check both versions out and compare them yourself",
    }
}
