"""Conversations: who owns them, their turns, queue, cards and history."""
