"""What went wrong in sending, in words that are safe to store and show."""

import smtplib
import ssl
from dataclasses import dataclass
from enum import Enum, auto

SIGN_IN_REQUIRED, CLOSING = 530, 421


class Fault(Enum):
    SERVER = auto()  # No mail can leave. It is nobody's failure, however long it lasts.
    FOR_NOW = auto()
    FOR_GOOD = auto()


@dataclass(frozen=True)
class Failure:
    fault: Fault
    note: str


def connection_failure(error: OSError) -> Failure:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        cause = "refused the user name or password in EMAIL_URL"
    elif isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        cause = "does not offer the encryption or sign-in that EMAIL_URL asks for"
    else:
        cause = "cannot be reached"
    return Failure(Fault.SERVER, f"The mail server {cause}.")


def sending_failure(error: OSError) -> Failure:
    if isinstance(error, smtplib.SMTPSenderRefused):
        return Failure(
            Fault.SERVER,
            f"The mail server refuses this site's mail (code {error.smtp_code}). Its quota may be "
            "used up, or EMAIL_FROM or EMAIL_URL may be wrong.",
        )
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        [(code, reply)] = error.recipients.values()
        said = " ".join(reply.decode("ascii", "replace").replace("\0", "").split())[:200]
        return _refusal(code, f"The mail server refused the address: {code} {said}")
    if isinstance(error, smtplib.SMTPResponseException):
        # The server has read the mail by now, and a spam filter's reply may quote the link.
        code = error.smtp_code
        return _refusal(code, f"The mail server refused the message (code {code}).")
    return Failure(Fault.FOR_NOW, "The connection to the mail server broke.")


def _refusal(code: int, note: str) -> Failure:
    if code in (SIGN_IN_REQUIRED, CLOSING):
        return Failure(Fault.SERVER, f"The mail server takes no mail just now (code {code}).")
    return Failure(Fault.FOR_GOOD if code >= 500 else Fault.FOR_NOW, note)
