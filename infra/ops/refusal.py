"""How a procedure fails."""


class Refusal(Exception):
    """Its message is for the operator."""


class Unauthorized(Refusal):
    pass
