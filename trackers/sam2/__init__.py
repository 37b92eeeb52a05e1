"""SAM 2 (Ravi et al., 2024), through `transformers`. Needs the extra `deep`."""
