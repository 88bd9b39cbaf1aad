"""The docs' graph of assets. `python -m grb_assets.pipeline.publish.diagram > docs/assets.md` writes it."""

from grb_assets.pipeline.assets import GRAPH

_INTRODUCTION = """# Assets

Rounded boxes are inputs from outside the lake. [Tables](tables.md) says what each asset holds. This page is generated
from the declarations by `python -m grb_assets.pipeline.publish.diagram`.
"""


def markdown() -> str:
    """The lineage as a Mermaid graph, and each asset's partitions, version and checks."""
    nodes = [f"    {node.name}([{node.name}])" for node in GRAPH.outside]
    edges = [f"    {' & '.join(parents)} --> {name}" for name, parents in GRAPH.lineage.items() if parents]
    rows = [
        f"| `{asset.name}` | {asset.scope.name if asset.scope.partitions else ''} | {asset.maker.version} | "
        f"{' '.join(check.meaning for check in asset.checks)} |"
        for asset in GRAPH.assets
    ]
    graph = ["```mermaid", "flowchart LR", *nodes, *edges, "```", ""]
    return "\n".join(
        [_INTRODUCTION, *graph, "| Asset | Partitions | Version | Checks |", "|---|---|---|---|", *rows, ""]
    )


if __name__ == "__main__":
    print(markdown(), end="")
