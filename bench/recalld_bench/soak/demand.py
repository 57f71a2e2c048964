"""The load benchmark's teams and traffic, on a scenario's server."""

from recalld.model.clock import SECOND, system_clock
from recalld_bench.load.generator import Log, Orders, generate
from recalld_bench.load.population import Population
from recalld_bench.load.spec import Spec
from recalld_bench.load.traffic import WRITTEN, Pace, Questions, Traffic
from recalld_bench.soak.rig import Server


class Demand:
    def __init__(self, server: Server, spec: Spec, seed: int) -> None:
        self._server, self._seed = server, seed
        self._population = population = Population(spec, system_clock() // SECOND)
        self._questions = Questions(population)
        self.teams = [server.db.team(f"load-{number}") for number in range(spec.teams)]
        for number, team in enumerate(self.teams):
            team.load(population.table(number))
            team.optimize()

    def traffic(self, pace: Pace) -> Traffic:
        """Different each time."""
        self._seed += 1
        population, names = self._population, [team.name for team in self.teams]
        target = population.spec.recall_target
        return Traffic(population, self._questions, names, pace, target, self._seed)

    def play(self, traffic: Traffic) -> Log:
        pace, address = traffic.pace, self._server.address
        orders = Orders(address, traffic.due.tolist(), frozenset(), pace.streams, pace.timeout)
        return generate(orders, traffic.calls())

    def written(self) -> set[str]:
        """The ids that traffic has stored."""
        lists = (team.list(where={"outcome": WRITTEN}, all_users=True) for team in self.teams)
        return {memory.id for memories in lists for memory in memories}

    def forget_written(self) -> None:
        for team in self.teams:
            team.forget(where={"outcome": WRITTEN}, all_users=True)
