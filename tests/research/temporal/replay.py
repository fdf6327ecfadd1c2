"""Replay the histories in a folder. A test runs this under several hash seeds."""

import asyncio
import sys
from pathlib import Path

from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from research.temporal.worker import WORKFLOWS


async def main(folder):
    async def histories():
        for path in sorted(folder.glob("*.json")):
            yield WorkflowHistory.from_json(path.stem.partition("@")[0], path.read_text())

    await Replayer(workflows=WORKFLOWS, workflow_runner=UnsandboxedWorkflowRunner()).replay_workflows(histories())


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
