//! The rules about how a Python package is installed.

rules! {
    Package;
    PYTHON_RAISED "package-python-raised" Breaking {
        meaning: "The package no longer installs on a Python that it did.",
        before: "# pyproject.toml\n[project]\nname = \"pkg\"\nrequires-python = \">=3.10\"",
        after: "# pyproject.toml\n[project]\nname = \"pkg\"\nrequires-python = \">=3.11\"",
        help: "mention it in the release notes",
    }
    EXTRA_REMOVED "package-extra-removed" Breaking {
        meaning: "An extra is gone, so asking for it no longer installs what it did.",
        before: "# pyproject.toml\n[project]\nname = \"pkg\"\n[project.optional-dependencies]\ngpu = [\"cupy\"]",
        after: "# pyproject.toml\n[project]\nname = \"pkg\"",
        help: "keep the extra, as an empty list if it needs nothing more",
    }
    ENTRY_POINT_REMOVED "package-entry-point-removed" Breaking {
        meaning: "A command or a plugin that the package installed is gone.",
        before: "# pyproject.toml\n[project]\nname = \"pkg\"\n[project.scripts]\nblur = \"pkg:main\"",
        after: "# pyproject.toml\n[project]\nname = \"pkg\"\n[project.scripts]\nsmooth = \"pkg:main\"",
        help: "keep the old name beside the new one",
    }
    SETTING_UNVERIFIED "package-setting-unverified" Unverified {
        meaning: "The supported Pythons, the extras or the entry points were written out, and can no longer be read.",
        before: "# pyproject.toml\n[project]\nname = \"pkg\"\n[project.scripts]\nblur = \"pkg:main\"",
        after: "# pyproject.toml\n[project]\nname = \"pkg\"\ndynamic = [\"scripts\"]",
        help: "write them out, or check by hand that none is lost",
    }
}
