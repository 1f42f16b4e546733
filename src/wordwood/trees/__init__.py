"""The tree core that all tree methods share: grower, splitters, walker and block files."""
