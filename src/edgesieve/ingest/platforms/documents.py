"""Files that hold no table: JSON, XML and pickles."""

import json
import re

from edgesieve.errors import InputError
from edgesieve.ingest.platforms import freqtrade, lean
from edgesieve.ingest.platforms.export import Export
from edgesieve.ingest.platforms.ibkr import flex
from edgesieve.settings.reading import Reading

_JSON = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]])')
_RESULT = re.compile(rb'"Strategy Equity"|"profit_abs"|"rollingWindow"', re.IGNORECASE)
_FLEX = re.compile(rb"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<Flex", re.DOTALL)
_PICKLE = re.compile(rb"\x80[\x02-\x05]")


class UnknownDocumentError(InputError):
    """No export at all, such as the settings that lie beside one."""


def read_document(data: bytes, origin: str, settings: Reading) -> Export | None:
    """None for a file that may hold a table."""
    if _PICKLE.match(data):
        raise UnknownDocumentError(
            f"{origin}: this is a pickle, which is never opened, since that can run code. Save it "
            "as CSV where it was made; for zipline, `pandas.read_pickle(path).to_csv('perf.csv')`."
        )
    wide = json.detect_encoding(data[:4])
    start = data[:4000].decode(wide, "ignore").encode()
    if _FLEX.match(start):
        return flex.parse_xml(data, origin, settings)
    if _JSON.match(start) and (export := _from_json(data, origin, settings)):
        return export
    if _JSON.match(start) or origin.lower().endswith((".json", ".xml")):
        raise UnknownDocumentError(
            f"{origin}: this is not a backtest result of freqtrade or LEAN, nor a Flex query of "
            "Interactive Brokers. Give one of those, or save the records as CSV."
        )
    return None


def _from_json(data: bytes, origin: str, settings: Reading) -> Export | None:
    try:
        document = json.loads(data)
        if not isinstance(document, dict):
            return None
        return freqtrade.parse(document, origin) or lean.parse(document, origin, settings)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        if not _RESULT.search(data):
            return None
        raise InputError(
            f"{origin}: this backtest result is damaged or cut short. Save it again."
        ) from None
