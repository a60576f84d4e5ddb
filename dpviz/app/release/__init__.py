"""The Release page. Nothing on it depends on a row, except through a recorded release."""
