"""All that nbgrader loads by name: its steps, exporter, collector, late policy and hidden tests."""
