"""The augmented naive Bayes network of the duplex paper (doi:10.1038/s41529-025-00646-y)."""
