from tests.support.model_desk import desk, model

__all__ = ["desk", "model"]
