"""The stages of the default recipe for data with few enough columns to have a grid."""
