"""The names that data sets give to those who speak."""

from typing import Literal

from mmdialog import UserError, did_you_mean

Role = Literal["user", "assistant", "system", "tool"]
_NAMES: dict[Role, str] = {
    "user": "user human prompter customer client shopper buyer visitor usr",
    "assistant": "assistant gpt chatgpt bing bard model ai bot chatbot agent seller sys",
    "system": "system developer",
    "tool": "tool function function_call function_response tool_call tool_response observation ipython",
}
_ROLE_BY_NAME = {name: role for role, names in _NAMES.items() for name in names.split()}


def role_of(speaker: object, place: str) -> Role:
    name = ("" if speaker is None else str(speaker)).strip().lower().replace("-", "_")
    if name not in _ROLE_BY_NAME:
        hint = did_you_mean(name, ("user", "human", "assistant", "gpt", "system", "tool"))
        fault = f"unknown role '{name:.40}'" if name else "the role is missing"
        raise UserError(f"{place}: {fault}. {hint}")
    return _ROLE_BY_NAME[name]
