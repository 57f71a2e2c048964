import json
import logging

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

import recalld
from recalld.server.logs import formatter
from recalld.web.serving import serving_metrics
from tests.data import QUERY
from tests.network import bearing


def test_metrics_count_calls_and_tiers_name_nobody_and_need_a_key_for_all_teams(server):
    def scrape(**rights):
        headers = bearing(server.new_key(role="read", **rights)) if rights else ()
        return httpx.get(url, headers=headers, trust_env=False)

    with recalld.connect(server.address) as db:
        team = db.team("takeover")
        team.remember(vector=QUERY, user="lovelace", key="plan")
        team.recall(vector=QUERY)
        with pytest.raises(recalld.InvalidArgumentError):
            team.recall(vector=QUERY, k=5000)
    with serving_metrics(server.service, "127.0.0.1:0") as url:
        text = scrape(all_teams=True).text
        assert (scrape().status_code, scrape(teams=["takeover"]).status_code) == (401, 403)
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["recalld_call_seconds_bucket", "Recall", "+Inf"] == 2
    assert samples["recalld_call_failures_total", "Recall", "INVALID_ARGUMENT"] == 1
    assert [samples["recalld_memories", tier] for tier in ("working", "long_term")] == [1, 0]
    assert "takeover" not in text
    assert "lovelace" not in text


@pytest.mark.parametrize(("kind", "is_quoted"), [(ValueError, False), (OSError, True)])
def test_a_logged_failure_has_its_place_but_no_message_that_could_be_a_memory(
    caplog, kind, is_quoted
):
    message = "a private word"
    try:
        raise kind(message)
    except kind:
        logging.getLogger("recalld").exception("a call failed")
    described = json.loads(formatter("json").format(caplog.records[0]))["exception"]
    assert (__file__ in described, message in described) == (True, is_quoted)
    assert "\n" not in formatter("text").format(caplog.records[0])
