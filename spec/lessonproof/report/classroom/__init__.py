"""What a class run writes: gradebooks, spreadsheets and pages."""
