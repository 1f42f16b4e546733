"""One planner a method. `wordwood.plan.cells` describes their shape."""
