"""OpenAI's Images API, as a chat whose replies are pictures."""
