"""Small projects for Quarto and MyST-NB, drawn from the switches that the manual says are read.

Each has one page under test, named `page`, and a few others that only show whether they were built.
Every cell adds its number, its working folder and one environment variable to the file `ran`.
"""

import json
import posixpath
import random

import yaml

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


class Project:
    def __init__(self, seed, root):
        self.random, self.root = random.Random(seed), root
        self.files, self.cells = {}, 0
        self.folder = self.random.choice(["", "week/", "week/day/"])

    def chance(self, share):
        return self.random.random() < share

    def note(self, owner="page"):
        self.cells += 1
        words = f"'{owner}', {self.cells}, __import__('os').getcwd(), __import__('os').getenv('LEVEL')"
        return f"print({words}, file=open({str(self.root / 'ran')!r}, 'a', buffering=1))"

    def code(self):
        return self.note() + ("\n1 / 0" if self.chance(0.25) else "")

    def part(self, name, text):
        """Writes a file for the page to include, and gives its name as seen from the page or the project."""
        name = f"_parts/{self.cells}{name}"
        self.files[self.folder + name] = text
        return self.random.choice([name, f"/{self.folder}{name}"])

    def write(self):
        for name, content in self.files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(
                content if isinstance(content, str) else yaml.dump(content, sort_keys=False)
            )


def front_matter(settings):
    return f"---\n{yaml.dump(settings, sort_keys=False)}---\n"


def notebook(cells, metadata):
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def code_cell(source, **metadata):
    return {
        "cell_type": "code",
        "source": source,
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }


class Quarto(Project):
    def switches(self, share=0.5):
        """Each in one of the places where it may stand."""
        settings = {}
        for name, on in (("eval", 0.5), ("error", 0.7), ("enabled", 0.6)):
            if self.chance(share / 2 if name == "enabled" else share):
                table = settings
                for key in self.random.choice([["execute"], ["execute"], [], ["format", "html", "execute"]]):
                    table = table.setdefault(key, {})
                table[name] = self.chance(on)
        return settings

    def options(self):
        lines = [
            "#| eval: false",
            "#| eval: true",
            "# | eval: false",
            "#| echo: false",
            "#| tags: [skip-execution]",
        ]
        errors = ["#| error: true", "#| error: false"]
        chosen = [self.random.choice(kind) + "\n" for kind in (lines, errors) if self.chance(0.45)]
        late = ["# Write #| eval: false to skip it.\n", "x = 1\n#| eval: false\n", "# Not skip-execution.\n"]
        return "".join(chosen) + (self.random.choice(late) if self.chance(0.25) else "")

    def cell(self, code=None):
        return f"```{{python}}\n{self.options()}{code or self.code()}\n```\n"

    def include(self, name, text):
        return f"{{{{< include {self.part(name, text)} >}}}}\n"

    def piece(self):
        match self.random.randrange(12):
            case 0:
                return self.include(".qmd", self.cell())
            case 1:
                inner = self.include("inner.qmd", self.cell())
                return self.include("outer.qmd", f"{self.cell()}\n{inner}")
            case 2:
                return self.cell(self.include(".py", self.code() + "\n").strip())
            case 3:
                return (
                    f"```{{python}}\n{self.include('.py', self.options() + self.code())}{self.note()}\n```\n"
                )
            case 4:
                return self.random.choice(["::: {{.callout-note}}\n{}:::\n", "<!--\n{}-->\n"]).format(
                    self.cell()
                )
            case 5:
                return f"```{self.random.choice(['python', '{.python}', '{{python}}'])}\n{self.code()}\n```\n"
            case 6:
                return f"It is `{{python}} {self.note()} or {self.random.choice(['1', '1', '1 / 0'])}`.\n"
        return self.cell()

    def page(self, suffix):
        own = {"title": "Page"} | self.switches(0.35)
        if self.chance(0.15):
            self.files[self.folder + "own.yml"], own["metadata-files"] = self.switches(0.7), ["own.yml"]
        if suffix == ".py":
            header = "".join(f"# {line}\n" for line in front_matter(own).splitlines())
            cells = (f"\n# %%\n{self.options()}{self.code()}\n" for _ in range(3))
            return f"# %% [{self.random.choice(['markdown', 'raw'])}]\n{header}{''.join(cells)}"
        if suffix == ".ipynb":
            # Without this Quarto shows a notebook's stored output, which we run it to check.
            own = {"title": "Page", "execute": {"enabled": True, **self.switches().get("execute", {})}}
            header = {"cell_type": "raw", "source": front_matter(own), "metadata": {}}
            cells = [code_cell(self.options() + self.code()) for _ in range(3)]
            return notebook([header, *cells], {"kernelspec": KERNEL})
        if self.chance(0.08):
            own = {"title": "Page"} | {"engine": "markdown"}
        elif self.chance(0.15):
            # Each format is a run of its own. The one that runs more comes first, as a failure ends both.
            runs, skips = ({"execute": {"eval": switch}} for switch in (True, False))
            own["format"] = self.random.choice(
                [{"gfm": runs, "html": "default"}, {"html": "default", "gfm": skips}]
            )
        return "\n".join([front_matter(own), self.cell(), *(self.piece() for _ in range(3))])

    def add_profiles(self, project):
        for name in "ab":
            self.files[f"_quarto-{name}.yml"] = self.switches(0.8)
        if self.chance(0.3):
            self.files["_environment.local"] = "QUARTO_PROFILE=b\n"
        self.files["_environment-b"] = "LEVEL='of b'\n"
        choices = [
            {"default": "a"},
            {"default": ["b", "a"]},
            {"group": ["b", "a"]},
            {"group": [["a", "c"]]},
            {},
        ]
        if profile := self.random.choice(choices):
            project["profile"] = profile

    def draw(self):
        page = self.folder + "page" + self.random.choice([".qmd"] * 4 + [".py", ".ipynb"])
        self.files[page] = self.page(posixpath.splitext(page)[1])
        others = self.random.sample(
            ["old.qmd", "week/old.qmd", "_drafts/new.qmd", "week/_new.qmd", "more/a.qmd"], 2
        )
        for name in others:
            self.files[name] = f"# Other\n\n```{{python}}\n{self.note('other')}\n```\n"
        project = {"project": {"type": self.random.choice(["default", "website"])}} | self.switches(0.35)
        if self.chance(0.2):
            project["project"]["execute-dir"] = "project"
        if self.chance(0.15):
            self.files["index.qmd"] = "# Preface\n"
            project["project"]["type"] = "book"
            project["book"] = {
                "title": "Book",
                "chapters": ["index.qmd", {"part": "One", "chapters": [page]}],
            }
        elif self.chance(0.6):
            globs = [
                "*.qmd",
                "/*.qmd",
                "week/",
                "week",
                "old.qmd",
                "!old.qmd",
                "!more/",
                "m*/*.{qmd,md}",
                "!week/o*",
            ]
            project["project"]["render"] = [page, *self.random.sample(globs, 2)]
        if self.chance(0.4):
            self.add_profiles(project)
        if self.chance(0.2):
            self.files["shared.yml"], project["metadata-files"] = self.switches(0.7), ["shared.yml"]
        for name in ("_quarto.yml.local", "_metadata.yml", "week/_metadata.yml", "week/day/_metadata.yml"):
            if self.chance(0.2):
                self.files[name] = self.switches(0.6)
        if self.chance(0.3):
            self.files["_environment"] = "# For all.\nLEVEL=plain\n"
        self.files["_quarto.yml"] = project
        return ["quarto", "render"]


class Myst(Project):
    HEADERS = [{"file_format": "mystnb"}, {"jupytext": {"text_representation": {"format_name": "myst"}}}]

    def tags(self):
        return [tag for tag in ("skip-execution", "raises-exception", "hide-input") if self.chance(0.2)]

    def cell(self, code=None, **options):
        if tags := self.tags():
            options["tags"] = tags
        if self.chance(0.15):
            options["label"] = "about-skip-execution"
        lines = "".join(f":{name}: {json.dumps(value)}\n" for name, value in options.items())
        written = front_matter(options) if options and self.chance(0.4) else lines
        return (
            f"```{{code-cell}} {self.random.choice(['', 'ipython3'])}\n{written}{code or self.code()}\n```\n"
        )

    def include(self, name, text):
        return f"```{{include}} {self.part(name, text)}\n```\n"

    def piece(self):
        match self.random.randrange(12):
            case 0:
                return self.include(".md", self.cell())
            case 1:
                return self.include("outer.md", "Outer.\n\n" + self.include("inner.md", "Inner.\n"))
            case 2:
                name = self.part(".py", self.code()).removeprefix(f"/{self.folder}")
                return self.cell(" ", load=name)
            case 3:
                return self.random.choice(["````{{note}}\n{}````\n", "<!--\n{}-->\n"]).format(self.cell())
            case 4:
                return "- An item\n\n" + "".join(f"  {line}\n" for line in self.cell().splitlines())
            case 5:
                return f"```{self.random.choice(['python', '{code-block} python'])}\n{self.code()}\n```\n"
            case 6 if self.chance(0.3):
                self.part(
                    "inner.md", "Inner.\n"
                )  # It lies beside the file that includes it, where it is not found.
                return self.include("outer.md", f"```{{include}} {self.cells}inner.md\n```\n")
        return self.cell()

    def switches(self, mode, errors, share):
        settings = {}
        if self.chance(share):
            settings[mode] = self.random.choice(["off", "force", "auto", "cache"])
        if self.chance(share):
            settings[errors] = self.chance(0.7)
        return settings

    def header(self, own):
        return front_matter(self.random.choice(self.HEADERS) | {"kernelspec": KERNEL} | own)

    def page(self, suffix):
        switches = self.switches("execution_mode", "execution_allow_errors", 0.3)
        own = {"mystnb": switches} if switches else {}
        if suffix == ".md":
            return "\n".join([self.header(own), "# Page\n", self.cell(), *(self.piece() for _ in range(3))])
        title = {"cell_type": "markdown", "source": "# Page", "metadata": {}}
        cells = [code_cell(self.code(), tags=self.tags()) for _ in range(3)]
        return notebook([title, *cells], {"kernelspec": KERNEL} | own)

    def draw(self):
        suffix = self.random.choice([".md", ".md", ".md", ".ipynb"])
        self.files[f"{self.folder}page{suffix}"] = self.page(suffix)
        self.files["index.md"] = "# Index\n"
        for name in self.random.sample(["gpu.md", "week/gpu.md", "drafts/a.md", "week/a.draft.md"], 2):
            self.files[name] = f"{self.header({})}\n# Other\n\n```{{code-cell}}\n{self.note('other')}\n```\n"
        not_built = [
            "**/_parts",
            "_parts",
            *self.random.sample(["drafts", "gpu*", "**.draft.md", "week/g*"], 1),
        ]
        not_run = self.random.sample(["gpu*", "week/*", "drafts/*", "*.ipynb", "none"], 1)
        if self.chance(0.3):
            execute = self.switches("execute_notebooks", "allow_errors", 0.5) | {"exclude_patterns": not_run}
            self.files["_config.yml"] = {"execute": execute, "exclude_patterns": not_built}
            self.files["_toc.yml"] = {"format": "jb-book", "root": "index"}
            return ["jupyter-book", "build", "--quiet", "."]
        settings = {"extensions": ["myst_nb"], "exclude_patterns": ["_build", *not_built]}
        settings |= self.switches("nb_execution_mode", "nb_execution_allow_errors", 0.5)
        settings["nb_execution_excludepatterns"] = not_run
        self.files["conf.py"] = "".join(f"{name} = {value!r}\n" for name, value in settings.items())
        return ["sphinx-build", "--quiet", "--builder", "dummy", ".", "_build/dummy"]
