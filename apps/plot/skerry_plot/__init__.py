"""Draws what Skerry measures, as one self-contained HTML report."""
