"""What the merger does for a team in its turn: a purge that is owed, or else a merge."""

from recalld.index import merging
from recalld.node.purging import purge
from recalld.node.team import Team


def step(team: Team) -> bool:
    """Return whether there was any work."""
    if not (team.loaded_view or team.state.unpurged):
        return False
    if team.is_loading:
        return team.index.merge(merging.LOADING)
    if team.index.view.state.unpurged and team.log.leads and purge(team):
        return True
    thorough, team.has_just_loaded = team.has_just_loaded, False
    return team.index.merge(merging.THOROUGH if thorough else merging.STEADY)
