"""Skeleton clips: their layouts, their files, and their normal form."""
