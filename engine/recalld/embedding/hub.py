"""Fetch a model from the Hugging Face Hub once, and from its local cache ever after."""

from pathlib import Path

import huggingface_hub as hub
from huggingface_hub import constants, errors

from recalld.embedding.folder import ModelFolder, needed_files
from recalld.model.errors import InvalidArgumentError, RecalldError, UnavailableError

# The environment variable of this name is read at import, which the host may have done already.
constants.HF_HUB_DISABLE_TELEMETRY = True
# People set this to years to mean no limit, and the hub's HTTP library overflows past 24 days.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86_400)

_LISTING_TIMEOUT_SECONDS = 30


def fetch_model(model: str, revision: str) -> ModelFolder:
    try:
        return _find_cached(model, revision) or _download(model, revision)
    except RecalldError:
        raise
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise InvalidArgumentError(
            f'model "{model}" is not a folder, and the Hugging Face Hub offers no such model. '
            "Check the name; for a private or gated model, set HF_TOKEN."
        ) from error
    except Exception as error:  # The hub passes on the errors of each library beneath it.
        raise UnavailableError(
            f'model "{model}" could not be downloaded from the Hugging Face Hub ({error}). '
            "Try again with a connection, or give a folder that holds the model."
        ) from error


def _find_cached(model: str, revision: str) -> ModelFolder | None:
    # Going by the cached listing tells an interrupted download from a model that lacks a file.
    try:
        listing = hub.get_cached_repo_tree(model, revision=revision)
        files = needed_files(model, {entry.path for entry in listing})
        path = hub.snapshot_download(
            model, revision=revision, allow_patterns=files, local_files_only=True
        )
    except errors.CachedRepoTreeNotFoundError, errors.LocalEntryNotFoundError:
        return None
    return ModelFolder(Path(path), files)


def _download(model: str, revision: str) -> ModelFolder:
    info = hub.model_info(model, revision=revision, timeout=_LISTING_TIMEOUT_SECONDS)
    files = needed_files(model, {entry.rfilename for entry in info.siblings or ()})
    path = hub.snapshot_download(model, revision=revision, allow_patterns=files)
    return ModelFolder(Path(path), files)
