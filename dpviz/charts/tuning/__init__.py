"""The answers to the questions in study/tuning, each as a figure and a few plain sentences."""
