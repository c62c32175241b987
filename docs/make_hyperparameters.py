"""Writes hyperparameters.md from the declarations in octis_atm/settings."""

from pathlib import Path

from octis_atm.settings import ATMSettings, ETMSettings, LEMSettings, ModelSettings, VariationalSettings

INTRODUCTION = """# Hyperparameters

The same names serve the constructors, OCTIS, config files and the command line (`--num-topics`).
`auto` asks for the default, which may depend on the data or the preset; `settings_` shows what was used.
"Searched" is the range in the model's `search_space()`. [Models](models.md) explains the defaults.
"""
SECTIONS = {
    "Every model": ModelSettings,
    "ATM": ATMSettings,
    "ETM and NVDM": VariationalSettings,
    "ETM": ETMSettings,
    "LEM": LEMSettings,
}


def page() -> str:
    lines = [INTRODUCTION]
    for title, settings in SECTIONS.items():
        lines += [f"## {title}\n", "| Name | Default | Searched | Meaning |", "| --- | --- | --- | --- |"]
        inherited = () if settings is ModelSettings else settings.__base__.model_fields
        for name in (name for name in settings.defaults() if name not in inherited):
            field, usage = settings.model_fields[name], settings.usage(name)
            default = "auto" if usage.adaptive else str(field.default)
            default += "" if usage.paper is None else f" (paper: {usage.paper})"
            searched = ", ".join(map(str, usage.search or ()))
            lines.append(f"| `{name}` | {default} | {searched} | {field.description} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("hyperparameters.md").write_text(page(), encoding="utf-8")
