"""An instructor's course: release, intake, confined execution, marks and feedback."""
