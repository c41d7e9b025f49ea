package org.apache.pinot.segment.local.upsert.kit.release;

import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.lang3.function.Failable;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** A controller's registry of validators, which needs {@link Feature#VALIDATORS}. */
public final class Validators {
  private Validators() {}

  /** Has the controller reject each table for which this gives a reason. The schema may be null. */
  public static void register(
      BiFunction<TableConfig, @Nullable Schema, Optional<String>> objection) {
    Signature validate = Member.VALIDATE.in(PinotRelease.running()).orElseThrow();
    Class<?> face = Failable.get(() -> Class.forName(validate.owner));
    Function<String, RuntimeException> rejection = Member.NEW_REJECTION.as(Function.class);
    Consumer<Object> registry = Member.REGISTER_VALIDATOR.as(Consumer.class);
    registry.accept(
        Reflection.newProxy(
            face,
            new AbstractInvocationHandler() {
              @Override
              protected @Nullable Object handleInvocation(
                  Object proxy, Method method, @Nullable Object[] arguments) {
                Optional<String> reason =
                    objection.apply(
                        (TableConfig) Objects.requireNonNull(arguments[0]), (Schema) arguments[1]);
                if (reason.isPresent()) {
                  throw rejection.apply(reason.get());
                }
                return null;
              }
            }));
  }
}
