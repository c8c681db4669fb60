"""The search algorithms. Each proposes a generation, and is told how it did."""
