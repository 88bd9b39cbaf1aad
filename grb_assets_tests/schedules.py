"""An archive that changes and misbehaves at random, as the real one does over weeks."""

from collections import Counter


class Archive:
    """Bursts 1 to 3 are history. New ones are listed before they have a curve, grow, and gain targets."""

    def __init__(self, mirror, server, rng):
        self.mirror, self.server, self.rng = mirror, server, rng
        self.targets, self.rows, self.new, self.is_well = {n: [n] for n in (1, 2, 3)}, Counter(), [], True

    def change(self):
        event = self.rng.choice(["list", "grow", "target"], p=[0.2, 0.6, 0.2]) if self.new else "list"
        if event == "list":
            self.new.append(number := 4 + len(self.new))
            self.targets[number] = [number]
        elif event == "target":
            own = self.targets[number := int(self.rng.choice(self.new))]
            own.append(100 * len(own) + number)
        else:
            self.grow(int(self.rng.choice(self.new)))
        self.mirror.list_as(self.targets)

    def grow(self, number):
        self.rows[number] += int(self.rng.integers(4, 9))
        self.mirror.write(number, self.rows[number], target=self.targets[number][-1])

    def misbehave(self):
        self.recover()
        if (chance := self.rng.random()) < 0.45:
            fault, self.is_well = [503, "hang", "page"][self.rng.integers(3)], False
            if chance < 0.15:
                self.server.outage = fault
            else:
                target = self.rng.choice([each for number in self.new for each in self.targets[number]])
                self.server.faults[f"{target:08d}"] = [fault] * 50

    def recover(self):
        self.server.outage, self.is_well = None, True
        self.server.faults.clear()
