"""What authors declare: exercises, their data sets, and each student's draw."""
