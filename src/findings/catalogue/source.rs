//! The rules about what the gate reads.

rules! {
    Source;
    DROPPED "source-dropped" Unverified {
        meaning: "Code that was checked is still in the tree, but later changes to it would not be checked.",
        before: "# pyproject.toml\n[tool.setuptools]\npackages = [\"pkg\", \"extra\"]",
        after: "# pyproject.toml\n[tool.setuptools]\npackages = [\"extra\"]",
        help: "if it is still shipped, name it under `sources` in the policy",
    }
}
